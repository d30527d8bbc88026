"""Sending a file that is made for one request."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.responses import FileResponse
from starlette.types import Receive, Scope, Send

FILE: dict[str, Any] = {
    "response_class": FileResponse,
    "responses": {200: {"description": "The file.", "content": {"*/*": {}}}},
}
"""The route options that describe a download."""


class Download(FileResponse):
    """What `write` puts at a temporary path, which goes however the response ends.

    With a `media_type` it is for the browser to show. Without, it is to be saved, and the path has `name`'s suffix.
    """

    def __init__(self, name: str, write: Callable[[Path], object], media_type: str | None = None) -> None:
        self._folder = TemporaryDirectory(prefix="ebbtide-")
        path = Path(self._folder.name, "file" if media_type else f"file{Path(name).suffix}")
        try:
            write(path)
        except BaseException:
            self._folder.cleanup()
            raise
        disposition = "inline" if media_type else "attachment"
        super().__init__(path, filename=name, media_type=media_type, content_disposition_type=disposition)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Send the file, or the range of it that was asked for."""
        with self._folder:
            await super().__call__(scope, receive, send)

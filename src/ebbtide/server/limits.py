"""How much one request may bring or ask for."""

import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 8 * 2**20
MAX_UPLOAD = 256 * 2**20
MAX_BATCH = 10_000
MAX_FORMULA = 2000
MAX_PAGE = 1000
MAX_PAPER = 200
MAX_TEXT = 10_000

_UPLOAD = re.compile(r"/v1/(preview|learners/[^/]+/(imports|backup|decks/\d+/media/[^/]+))")


class BodyLimit:
    """Refuses a body as soon as its declared length, or what has arrived of it, is past the limit.

    It refuses an upload that is wrapped in a form too, since the wrapping would be stored as part of the file.

    FastAPI's `max_body_size` would answer in plain text, and not say what the limit is.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, with a `receive` that counts."""
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        limit = MAX_UPLOAD if _UPLOAD.fullmatch(scope["path"]) else MAX_BODY
        headers = Headers(scope=scope)
        declared, arrived = int(headers.get("content-length", 0)), 0

        async def counted() -> Message:
            nonlocal arrived
            if limit == MAX_UPLOAD and headers.get("content-type", "").lower().startswith("multipart/"):
                raise HTTPException(422, "send the file itself as the body, as `curl --data-binary` does, not a form")
            if declared <= limit:
                message = await receive()
                arrived += len(message.get("body", b""))
                if arrived <= limit:
                    return message
            remedy = "use `ebbtide import` on the server" if limit == MAX_UPLOAD else "send it in parts"
            raise HTTPException(413, f"the body is over the limit of {limit >> 20} MiB; {remedy}")

        return await self.app(scope, counted, send)

"""The types that files are served as. Browsers are told not to guess, so these must be right on every machine.

Python takes them from the system, which may lack some, as a small container does, or have them wrong, as the Windows
registry often does for `.js`.
"""

import mimetypes

_SUFFIXES = {
    "text/html": ".html",
    "text/css": ".css",
    "text/javascript": ".js",
    "image/svg+xml": ".svg",
    "image/jpeg": ".jpg .jpeg .jfif",
    "image/webp": ".webp",
    "audio/flac": ".flac",
    "audio/mp4": ".m4a",
    "audio/ogg": ".ogg .oga .opus .spx",
    "video/ogg": ".ogv",
    "video/x-matroska": ".mkv",
}


def register_types() -> None:
    """Overrule the system's table."""
    for kind, suffixes in _SUFFIXES.items():
        for suffix in suffixes.split():
            mimetypes.add_type(kind, suffix)


def media_type(name: str) -> str:
    """Tell a file's type by its name. Only pictures, sound and video are ever served as what they claim to be."""
    guess = mimetypes.guess_type(name)[0] or ""
    return guess if guess.startswith(("image/", "audio/", "video/")) else "application/octet-stream"

"""Turn a file's bytes into text."""

import chardet

from ebbtide.errors import InputError


def decode(data: bytes, name: str = "the file") -> str:
    """Decode text in whichever encoding it was saved, without its byte-order mark."""
    encoding = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not text; save it as CSV in UTF-8")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name} line {line}: the text is not valid {encoding}; save it as UTF-8") from None


def as_utf8(data: bytes, name: str = "the file") -> bytes:
    """Return text in the encoding that Polars reads."""
    return decode(data, name).encode()

"""Turn a file's bytes into text."""

from ebbtide.errors import InputError


def decode(data: bytes, name: str = "the file") -> str:
    """Decode text in whichever encoding it was saved, without its byte-order mark."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not text; save it as CSV in UTF-8")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name} line {line}: the text is not valid {encoding}; save it as UTF-8") from None

"""The little of Protocol Buffers that Anki's settings and media list need."""

from collections.abc import Iterator

_VARINT, _SIZED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Message:
    """A message's fields by number. A missing field reads as zero or empty, as the format has it."""

    def __init__(self, data: bytes) -> None:
        self._fields = list(_fields(data))

    def number(self, field: int, default: int = 0) -> int:
        """Read an integer field."""
        return next((value for at, value in self._fields if at == field and isinstance(value, int)), default)

    def repeated(self, field: int) -> list[bytes]:
        """Read every value of a field of bytes, text or messages."""
        return [value for at, value in self._fields if at == field and isinstance(value, bytes)]

    def text(self, field: int) -> str:
        """Read a text field."""
        return b"".join(self.repeated(field)[-1:]).decode(errors="replace")


def _fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    at = 0
    while at < len(data):
        key, at = _varint(data, at)
        field, kind = divmod(key, 8)
        if kind == _VARINT:
            value, at = _varint(data, at)
            yield field, value
            continue
        size, at = _varint(data, at) if kind == _SIZED else (_FIXED_SIZES.get(kind), at)
        if size is None or at + size > len(data):
            raise ValueError("a message is cut short")
        yield field, data[at : at + size]
        at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, at + count + 1
    raise ValueError("a number is cut short")

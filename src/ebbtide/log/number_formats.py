"""Keep the percent signs and the zeros that an xlsx file holds only as number formats, which fastexcel passes over."""

import io
import re
import zipfile
from decimal import ROUND_HALF_UP, Decimal, localcontext
from xml.etree import ElementTree

_STYLES = "xl/styles.xml"
_BUILT_IN = {"1": "0", "2": "0.00", "9": "0%", "10": "0.00%"}
_DIGITS = re.compile(r"(0{1,30})(?:\.(0{1,30}))?( ?%)?")  # other formats depend on the reader's locale
_NUMBER_CELL = re.compile(
    rb'<c (?P<address>r="\w+" )?s="(?P<style>\d{1,9})"(?: t="n")?>(?:<f[^<>]*>(?:[^<]*</f>)?)?'
    rb"<v>(?P<value>-?\d{1,30}(?:\.\d+)?(?:[eE]-\d+)?)</v>"
)


def with_numbers_as_shown(data: bytes) -> bytes:
    """Return a workbook in which cells such as 50%, 007 and 3.10 are text."""
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        if _STYLES not in book.namelist() or not (formats := _formats_by_style(book.read(_STYLES))):
            return data

        def as_text(cell: re.Match[bytes]) -> bytes:
            if not (digits := formats.get(int(cell["style"]))):
                return cell[0]
            return b'<c %st="str"><v>%s</v>' % (cell["address"] or b"", _shown(float(cell["value"]), digits).encode())

        with zipfile.ZipFile(rewritten := io.BytesIO(), "w") as copy:
            for part in dict.fromkeys(book.namelist()):
                if part.endswith((".xml", ".rels")):
                    copy.writestr(part, _NUMBER_CELL.sub(as_text, book.read(part)))
    return rewritten.getvalue()


def _formats_by_style(xml: bytes) -> dict[int, re.Match[str]]:
    styles = ElementTree.fromstring(xml)
    codes = _BUILT_IN | {own.get("numFmtId"): own.get("formatCode", "") for own in styles.iterfind("{*}numFmts/*")}
    used = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {style: digits for style, code in enumerate(used) if (digits := _DIGITS.fullmatch(code))}


def _shown(value: float, digits: re.Match[str]) -> str:
    whole, decimals, percent = digits.groups("")
    width = (value < 0) + len(whole) + bool(decimals) + len(decimals)
    with localcontext(rounding=ROUND_HALF_UP):  # as a spreadsheet rounds, from its 15 digits
        return f"{Decimal(f'{value:.15g}') * (100 if percent else 1):0{width}.{len(decimals)}f}{percent}"

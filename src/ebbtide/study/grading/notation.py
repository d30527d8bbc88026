"""Recognising formulas and units, where a capital or a single letter changes the meaning."""

import re

OPERATOR = re.compile(r"[=^+*×÷·√∫∑<>≤≥≈≠±⇌]|(?<![^\W\d_]{2})- ?(?:\d|[^\W\d_]\b(?!-[^\W\d_]{2}))")

_ELEMENT = (
    "(?:A[cglmrstu]|B[aehikr]?|C[adeflmnorsu]?|D[bsy]|E[rsu]|F[elmr]?|G[ade]|H[efgos]?|I[nr]?|Kr?|L[airuv]|M[cdgnot]"
    "|N[abdehiop]?|O[gs]?|P[abdmortu]?|R[abefghnu]|S[bcegimnr]?|T[abcehilms]|U|V|W|Xe|Yb?|Z[nr])"
)
_COMPOUND = re.compile(rf"\d*(?:{_ELEMENT}\d*)+")
# These are spelt with the symbols of elements, but no formula is written so: B12, WW2, H1N1.
_CODE = re.compile(r"(?!C60)[A-Z]\d\d+|[BKUVWY]\d|([A-Z])\1\d|(?:[A-Z]\d+)*[A-Z]1(?:[A-Z]\d+)*")
# Capitals without a digit spell acronyms (WHO, UK, CPU) far more often than compounds, so those are listed.
_CAPITAL_COMPOUNDS = frozenset({"CN", "CO", "COOH", "HCN", "HCOOH", "HF", "HI", "KCN", "KF", "KI", "KOH", "NO", "OH"})

_PREFIXED = "m|g|s|A|K|mol|M|Hz|N|Pa|J|Wh?|Ah|C|V|F|Ω|S|Wb|T|H|Bq|Gy|Sv|L|l|eV|Da|B|b|bps|cal|Eq"
_UNIT = re.compile(rf"[pnμmcdhkMGT]?(?:{_PREFIXED})|h|cd|mmHg|[KMGT]iB")
_SYMBOL = re.compile(r"pH|pOH|pK[ab]|[Α-Ωα-ζθ-ξπ-ω][A-Z]?|(?:([A-Z])(?=[a-z])(?i:\1))+")

# These are everyday words or the letters of options too, and are read so unless a number or a formula says otherwise.
_WORDS = frozenset(
    {"A", "Ah", "Am", "As", "At", "Be", "Da", "Er", "Es", "He", "I", "In", "La", "Ms", "No", "O", "Se", "Si", "Te", "Y"}
    | {"B", "C", "TV", "pm"}
)
_RUN = re.compile(r"[^\W_]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_AFTER_NUMBER = re.compile(r"(?<![^\W_])\d+ ?°?((?:[^\W\d_]+[/·*]?)+)")
_LONGEST_VARIABLES = 3


def notation(text: str) -> list[tuple[int, int]]:
    """Find the spans of `text` that are chemical formulas, units or variables."""
    words = [word[0] for word in _LETTERS.finditer(text)]
    stands_alone = " " not in text and "." not in text and not _CODE.fullmatch(text)
    if stands_alone and not _WORDS.issuperset(words) and all(map(_is_symbol, words)):
        return [word.span() for word in _LETTERS.finditer(text)]
    spans = [run.span() for run in _RUN.finditer(text) if _is_formula(run[0])]
    for quantity in _AFTER_NUMBER.finditer(text):
        units = _LETTERS.finditer(text, *quantity.span(1))
        spans += [unit.span() for unit in units if _UNIT.fullmatch(unit[0]) and unit[0] != "pm"]
    if OPERATOR.search(text):
        spans += [word.span() for word in _LETTERS.finditer(text) if _is_variable(word, text)]
    return spans


def _is_symbol(word: str) -> bool:
    """Tell whether a word that stands alone is an element, a compound or a unit."""
    return bool(re.fullmatch(_ELEMENT, word) or _UNIT.fullmatch(word)) or _is_formula(word)


def _is_formula(run: str) -> bool:
    """Tell whether a run of letters and digits is notation even in the middle of a sentence."""
    if run in _CAPITAL_COMPOUNDS or _SYMBOL.fullmatch(run):
        return True
    could_be_a_word = run.isalpha() and (run.isupper() or run.istitle())
    return not could_be_a_word and bool(_COMPOUND.fullmatch(run)) and not _CODE.fullmatch(run)


def _is_variable(word: re.Match[str], text: str) -> bool:
    start, end = word.span()
    around = text[max(0, start - 2) : start].rstrip()[-1:] + text[end : end + 2].lstrip()[:1]
    short = len(word[0]) <= _LONGEST_VARIABLES and word[0].isascii()
    return short and bool(OPERATOR.search(around) or "/" in around or (len(word[0]) == 1 and word[0] not in "AI"))

"""Cloze deletions: `{{c1::answer::hint}}`, which may nest and may belong to several cards."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_MARK = re.compile(r"(\{\{c\d{1,5}(?:,\d{1,5})*::|\}\})")
_OPENING = re.compile(r"\{\{c(\d{1,5}(?:,\d{1,5})*)::")
_DEEPEST = 10


class Clozed(NamedTuple):
    """A text as one of its cards shows it, in HTML, and what that card hides."""

    question: str
    answer: str
    hidden: list[str]


@dataclass(slots=True)
class _Open:
    mark: str
    question: list[str] = field(default_factory=list)
    answer: list[str] = field(default_factory=list)
    hint: str = ""


def cloze_numbers(text: str) -> list[int]:
    """List the numbers of the cards that a text makes."""
    return sorted({int(number) for numbers in _OPENING.findall(text) for number in numbers.split(",")} - {0})


def clozed(text: str, number: int) -> Clozed:
    """Hide the deletions with this number, and show the others."""
    stack, hidden = [_Open("")], []
    for piece in _MARK.split(text):
        inner = stack[-1]
        if piece == "}}" and len(stack) > 1:
            question, answer = "".join(inner.question), "".join(inner.answer)
            if number in map(int, inner.mark[3:-2].split(",")):
                hidden.append(answer)
                question, answer = _marked(f"[{inner.hint or '...'}]"), _marked(answer)
            stack.pop()
        elif piece.startswith("{{c") and len(stack) <= _DEEPEST and _OPENING.fullmatch(piece):
            stack.append(_Open(piece))
            continue
        elif len(stack) > 1 and "::" in piece:
            question, _, inner.hint = piece.partition("::")
            answer = question
        else:
            question = answer = piece
        stack[-1].question.append(question)
        stack[-1].answer.append(answer)
    return Clozed(
        "".join(left.mark + "".join(left.question) for left in stack),
        "".join(left.mark + "".join(left.answer) for left in stack),
        hidden,
    )


def _marked(html: str) -> str:
    return f'<span class="cloze">{html}</span>'

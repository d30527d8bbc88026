"""Cloze deletions: `{{c1::answer::hint}}`, which may nest and may belong to several cards."""

import re
from typing import NamedTuple

_OPENING = r"\{\{c([0-9]{1,5}(?:,[0-9]{1,5})*+)::"
_INNERMOST = re.compile(_OPENING + r"((?:[^{}]++|\{(?!\{c[0-9,]+::)|\}(?!\}))*+)\}\}")
_DEEPEST = 10


class Clozed(NamedTuple):
    """A text as one of its cards shows it, in HTML, and what that card hides."""

    question: str
    answer: str
    hidden: list[str]


def cloze_numbers(text: str) -> list[int]:
    """List the numbers of the cards that a text makes."""
    return sorted({int(number) for numbers in re.findall(_OPENING, text) for number in numbers.split(",")} - {0})


def clozed(text: str, number: int) -> Clozed:
    """Hide the deletions with this number, and show the others. Nested ones are worked from the inside out."""
    question, answer, hidden, wanted = text, text, [], str(number)
    for _ in range(_DEEPEST):
        front = _INNERMOST.split(question)  # text, numbers, content, text, ...
        back = front.copy() if answer is question else _INNERMOST.split(answer)
        for at in range(1, min(len(front), len(back)), 3):
            (shown, _, hint), content = front[at + 1].partition("::"), back[at + 1].partition("::")[0]
            if wanted in front[at].split(","):
                hidden.append(content)
                shown, content = (
                    f'<span class="cloze">[{hint or "..."}]</span>',
                    f'<span class="cloze">{content}</span>',
                )
            front[at : at + 2], back[at : at + 2] = ("", shown), ("", content)
        question, answer = "".join(front), "".join(back)
        if "{{c" not in answer:
            break
    return Clozed(question, answer, hidden)

"""Grading a response against one answer."""

import re
from dataclasses import dataclass
from typing import Literal

from ebbtide.study.grading.differences import Segment, marked
from ebbtide.study.grading.forms import accepted, alternatives, is_among, tidy, without_stop
from ebbtide.study.grading.slips import slip

Verdict = Literal["correct", "close", "wrong"]
Reason = Literal["exact", "equivalent", "same_prompt", "accent", "typo", "wording", "other_card", "different"]

_LISTED = re.compile("[;,/]")


@dataclass(frozen=True, slots=True)
class Grading:
    """What became of a typed answer.

    Attributes:
        response: What was typed, with what does not belong marked.
        expected: The answer, with what was missed marked. For a near miss it is the alternative that was nearly typed.
        other_question: The prompt that the response does answer, if the reason is `other_card`.
    """

    verdict: Verdict
    reason: Reason
    response: tuple[Segment, ...]
    expected: tuple[Segment, ...]
    other_question: str | None = None


def grade(response: str, expected: str) -> Grading:
    """Grade a typed answer as correct, close or wrong, and mark the difference."""
    if response.strip() == expected.strip():
        return right("exact", response, expected)
    given, forms = without_stop(tidy(response)), accepted(tidy(expected))
    if is_among(given, forms) or _lists_alternatives(given, tidy(expected)):
        return right("equivalent", response, expected)
    for form in forms:
        if kind := slip(given, form):
            return Grading("close", kind, *marked(response, expected if form == forms[0] else form))
    return Grading("wrong", "different", *marked(response, expected))


def right(reason: Reason, response: str, expected: str) -> Grading:
    """Give a correct verdict, in which nothing is marked."""
    return Grading("correct", reason, (Segment(response),), (Segment(expected),))


def _lists_alternatives(given: str, expected: str) -> bool:
    """Accept several of the alternatives at once, in any order."""
    parts, options = _LISTED.split(given), alternatives(expected)
    if not 1 < len(parts) <= len(options) or re.search(r"\d[,/]\d", given):
        return False
    forms = [form for option in options for form in accepted(option)]
    return all(is_among(without_stop(part.strip()), forms) for part in parts)

"""Grading a typed answer, alone or in the light of the rest of its deck."""

from ebbtide.study.grading.answer_key import AnswerKey
from ebbtide.study.grading.differences import Segment
from ebbtide.study.grading.forms import comparable
from ebbtide.study.grading.verdicts import Grading, Verdict, grade

__all__ = ["AnswerKey", "Grading", "Segment", "Verdict", "comparable", "grade"]

"""What became of an answer."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ebbtide.study.grading import Grading, Verdict
from ebbtide.study.questions import Question


@dataclass(frozen=True, slots=True)
class Feedback:
    """A graded answer, whether or not it has been recorded yet.

    Attributes:
        grade: 1 to 4, as the answer log has it.
        response: The text that was typed or chosen.
        grading: The marked difference, if the response was graded as text.
        deck: What the answer log calls the card's deck.
    """

    question: Question
    verdict: Verdict
    grade: int
    response: str | None
    grading: Grading | None
    at: datetime
    deck: str
    duration_ms: float | None = None
    id: str | None = None

    @property
    def correct(self) -> bool:
        """Whether it counts as a right answer."""
        return self.grade > 1

    @property
    def expected(self) -> str:
        """The answer to show, which is always shown."""
        return self.question.card.answer

    @property
    def row(self) -> dict[str, Any]:
        """The answer as a row of the answer log."""
        return {
            "item": self.question.item,
            "cue": self.question.cue,
            "time": self.at,
            "correct": self.correct,
            "grade": self.grade,
            "format": self.question.format,
            "options": len(self.question.options),
            "feedback": True,
            "duration_ms": self.duration_ms,
            "deck": self.deck,
            "id": self.id,
            "response": self.response,
        }

"""Practice tests: a paper fixed in advance, with no answer shown until all of it is marked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import nan
from random import Random

from ebbtide.errors import InputError
from ebbtide.log.formats import Format
from ebbtide.study.deck import Card
from ebbtide.study.questions import Askable, Examiner, Judgement, Question, Response

PAPER_FORMATS: tuple[Askable, ...] = ("recall", "choice", "true_false")


@dataclass(frozen=True)
class Result:
    """A marked paper, with a judgement for each question."""

    judgements: tuple[Judgement, ...]

    @property
    def right(self) -> int:
        """The number of right answers."""
        return sum(judgement.correct for judgement in self.judgements)

    @property
    def score(self) -> float:
        """The share of right answers."""
        return self.right / len(self.judgements) if self.judgements else 0.0


def draw_paper(
    examiner: Examiner,
    cards: Sequence[Card],
    size: int = 20,
    *,
    formats: Collection[Format] = PAPER_FORMATS,
    seed: int = 0,
) -> tuple[Question, ...]:
    """Draw up to `size` questions, shared evenly among the formats.

    Cards are drawn at random and not by weakness, so that the score estimates the exam's. A fact comes up once at
    most, as its siblings would give it away. No prediction is made: each question's `p` is NaN.
    """
    if size < 1 or not formats:
        raise InputError("a practice test needs at least one question and one format")
    rng = Random(seed)
    facts: dict[str, list[Card]] = {}
    for card in cards:
        if card.expected and not card.suspended:
            facts.setdefault(card.item, []).append(card)
    drawn = rng.sample(list(facts.values()), min(size, len(facts)))
    return tuple(
        examiner.ask(rng.choice(siblings), nan, formats=[kind], rng=rng)
        for siblings, kind in zip(drawn, cycle(sorted(formats)))
    )


def mark_paper(
    examiner: Examiner, paper: Sequence[Question], responses: Sequence[Response], *, strict: bool = False
) -> Result:
    """Mark a paper, given a response for each question and None for one left blank."""
    if len(responses) != len(paper):
        raise InputError(f"{len(responses)} responses for {len(paper)} questions; give None for one left blank")
    pairs = zip(paper, responses, strict=True)
    return Result(tuple(examiner.judge(question, response, strict=strict) for question, response in pairs))

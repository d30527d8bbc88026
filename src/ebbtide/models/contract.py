"""What a model is: a few record types for its state, and two kernels over them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ebbtide.compiled import kernel

Floats: TypeAlias = NDArray[np.float64]
Record: TypeAlias = Any
"""One element of a structured array. Kernels read and write its fields as attributes."""
Records: TypeAlias = Any
"""A structured array."""
Parameters: TypeAlias = Any
"""A model's own NamedTuple of floats and arrays. Its class picks the model's kernels, so class names must differ."""


def record(**fields: Any) -> np.dtype[np.void]:
    """Define a record type; `(dtype, length)` makes a field an array."""
    return np.dtype(list(fields.items()), align=True)


NOTHING = record(unused=np.uint8)

ANSWER = record(
    time=np.float64,  # seconds since 1970
    card=np.int32,
    deck=np.int32,  # 0 for none
    duration=np.float32,  # seconds; 0 if unknown
    format=np.uint8,  # a position in FORMATS
    options=np.uint8,  # 0 if nothing can be guessed
    grade=np.uint8,  # 1 to 4, or 0 for a study-only row. The answer was right if it is above 1
    feedback=np.bool_,  # always true for a study-only row
)

LINK = record(
    item=np.int32,
    sibling=np.int32,  # the next card of the same item, round in a ring; a lone card points to itself
    difficulty=np.float32,  # the item's, from a fitted model; otherwise 0
)


class Question(NamedTuple):
    """All that a prediction may know of the row it predicts."""

    time: float
    card: int
    deck: int
    format: int
    options: int
    live: bool
    """Whether it is being asked now, as the learner's next answer. If not, the mood of the sitting is left out."""


class Memory(NamedTuple):
    """One learner's state under one model. A record of zeros means that nothing has been seen.

    `links` may list cards that have no answer yet, and a ring may be in any order. Neither changes a prediction.
    """

    learner: Records  # a single record
    decks: Records
    items: Records
    cards: Records
    links: Records  # LINK, one for each card


@dataclass(frozen=True)
class Family:
    """A kind of model, short of its parameter values.

    Attributes:
        name: What users call it.
        parameters: The NamedTuple class of its parameters.
        defaults: Returns the values it starts from.
        predict: A kernel that gives the chance of a right answer, and changes nothing.
        update: A kernel that takes in an `ANSWER`, no earlier than the last. It may change the records of the
            learner, the answer's deck, its item and that item's cards, and no others.
        card, item, deck, learner: The record types of its `Memory`.
    """

    name: str
    parameters: type
    defaults: Callable[[], Parameters]
    predict: Callable[[Parameters, Memory, Question], float]
    update: Callable[[Parameters, Memory, Record], None]
    card: np.dtype[np.void]
    item: np.dtype[np.void] = field(default=NOTHING)
    deck: np.dtype[np.void] = field(default=NOTHING)
    learner: np.dtype[np.void] = field(default=NOTHING)


@kernel
def question_of(answer: Record, live: bool) -> Question:
    """Strip an answer of everything that is only known once it is given."""
    return Question(
        answer.time,
        np.int64(answer.card),
        np.int64(answer.deck),
        np.int64(answer.format),
        np.int64(answer.options),
        live,  # type: ignore[arg-type]
    )


@kernel
def is_correct(answer: Record) -> bool:
    """Tell a right answer from a wrong one or a study-only row."""
    return bool(answer.grade > 1)


@kernel
def guess_rate(options: int) -> float:
    """Return the chance of a right answer without knowing it."""
    return 1 / options if options else 0.0

"""Cards and decks: what there is to learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, slots=True)
class Card:
    """One way of asking for one fact. Cards of the same item are siblings.

    Attributes:
        item: The id of the fact, as the answer log has it.
        question: The prompt as plain text; empty if it is only a picture or a sound.
        answer: What is shown afterwards, as plain text.
        cue: The way it is asked: `forward`, `backward` or any label.
        typed: What to type, where that is less than all of `answer`, as in a cloze.
        question_html, answer_html: Sanitised markup, where it says more than the text does.
        question_media, answer_media: Names in the deck's `media`.
        deck: The deck that its file puts it in, with `::` between levels; empty if the file names none.
        optional: Whether it is asked only when the learner picks its cue, as the reverse of a word list is.
    """

    item: str
    question: str
    answer: str
    cue: str = "forward"
    typed: str | None = None
    question_html: str | None = None
    answer_html: str | None = None
    question_media: tuple[str, ...] = ()
    answer_media: tuple[str, ...] = ()
    deck: str = ""
    tags: tuple[str, ...] = ()
    suspended: bool = False
    optional: bool = False

    @property
    def expected(self) -> str:
        """The text that a response is graded against."""
        return self.answer if self.typed is None else self.typed

    @property
    def version(self) -> str:
        """A short text that changes with `expected`."""
        return f"{crc32(self.expected.encode(errors='replace')):08x}"

    @property
    def is_cloze(self) -> bool:
        """Whether it asks for a gap in a text. Anki's gaps have the cues `cloze1`, `cloze2` and so on."""
        return self.cue.startswith("cloze")


class Side(NamedTuple):
    """One face of a card, in the three forms that `Card` keeps."""

    text: str
    html: str | None = None
    media: tuple[str, ...] = ()

    @property
    def blank(self) -> bool:
        """Whether there is nothing to read, see or hear."""
        return not (self.text or self.media)


def card_of(
    item: str,
    question: Side,
    answer: Side,
    cue: str = "forward",
    *,
    typed: str | None = None,
    deck: str = "",
    tags: tuple[str, ...] = (),
    suspended: bool = False,
    optional: bool = False,
) -> Card:
    """Make a card from its two sides."""
    (asked, asked_html, asked_media), (shown, shown_html, shown_media) = question, answer
    return Card(
        item,
        asked,
        shown,
        cue,
        typed,
        asked_html,
        shown_html,
        asked_media,
        shown_media,
        deck,
        tags,
        suspended,
        optional,
    )


def word_pair(item: str, term: str, definition: str, **fields: Any) -> tuple[Card, Card]:
    """Make the forward card of an entry in a word list, and its optional reverse."""
    return Card(item, term, definition, **fields), Card(item, definition, term, "backward", optional=True, **fields)


@dataclass(frozen=True)
class Deck:
    """Cards that are studied together, with whatever else their file held.

    Attributes:
        name: What the learner calls it.
        cards: Every card, in the order of the source. No two share both item and cue.
        media: The bytes of pictures and sounds by name, perhaps read only when asked for.
        answers: Past answers, with the columns of the answer log.
        notices: What the reader decided that the user may want to know.
    """

    name: str
    cards: Sequence[Card]
    media: Mapping[str, bytes] = field(default_factory=dict)
    answers: "pl.DataFrame | None" = None
    notices: tuple[str, ...] = ()

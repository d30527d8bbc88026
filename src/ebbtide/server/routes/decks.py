"""A learner's decks."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from ebbtide.server.inputs import At, Form, Learner, Limit, Name, TheStore
from ebbtide.store.shelf import DeckInfo
from ebbtide.store.store import Store
from ebbtide.study.deck import Deck
from ebbtide.study.session import Session
from ebbtide.study.settings import exam_date
from ebbtide.study.standing import Standing

router = APIRouter(prefix="/v1/learners/{learner}/decks", tags=["decks"])


@dataclass
class DeckSummary:
    """A deck, and how well it is known. `exam` is in the learner's zone."""

    id: int
    name: str
    cards: int
    exam: datetime | None
    standing: Standing


@dataclass
class DeckPage:
    """Some decks, and the cursor of the next page if there is one."""

    decks: list[DeckSummary]
    next: str | None


class NewDeck(Form):
    """An empty deck."""

    name: Name


class DeckChanges(Form):
    """What to change; a field left out stays as it is."""

    name: Name | None = None
    exam: Annotated[
        Name | None,
        Field(
            description="A date or a time, by default in the learner's zone; null for none.", examples=["2027-06-01"]
        ),
    ] = None


def summary(store: Store, learner: str, info: DeckInfo, at: datetime | None = None) -> DeckSummary:
    """Describe a deck as it stands."""
    now = at or datetime.now(UTC)

    def describe(session: Session) -> DeckSummary:
        calendar = session.settings.calendar
        exam = calendar.local(calendar.exam_moment(info.exam, now.timestamp())) if info.exam else None
        return DeckSummary(info.id, info.name, info.cards, exam, session.standing(now))

    return store.study.view(learner, describe, info.id)


@router.get("")
def list_decks(store: TheStore, learner: Learner, at: At, cursor: int = 0, limit: Limit = 100) -> DeckPage:
    """List decks, oldest first."""
    rest = [info for info in store.decks.all(learner) if info.id > cursor]
    following = str(rest[limit - 1].id) if len(rest) > limit else None
    return DeckPage([summary(store, learner, info, at) for info in rest[:limit]], following)


@router.post("", status_code=201)
def create_deck(store: TheStore, learner: Learner, new: NewDeck) -> DeckSummary:
    """Make an empty deck, or return the one that has this name already."""
    return summary(store, learner, store.decks.add(learner, Deck(new.name, []), name=new.name).deck)


@router.get("/{deck}")
def get_deck(store: TheStore, learner: Learner, deck: int, at: At) -> DeckSummary:
    """Describe a deck."""
    return summary(store, learner, store.decks.get(learner, deck), at)


@router.patch("/{deck}")
def change_deck(store: TheStore, learner: Learner, deck: int, changes: DeckChanges) -> DeckSummary:
    """Rename a deck, or set its exam."""
    exam = exam_date(changes.exam) if changes.exam else None
    if changes.name:
        store.decks.rename(learner, deck, changes.name)
    if "exam" in changes.model_fields_set:
        store.decks.set_exam(learner, deck, exam)
    return summary(store, learner, store.decks.get(learner, deck))


@router.delete("/{deck}", status_code=204)
def delete_deck(store: TheStore, learner: Learner, deck: int) -> None:
    """Delete a deck's cards and media. Its answers stay."""
    store.decks.delete(learner, deck)

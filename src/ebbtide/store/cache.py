"""Keep the most recently used learners in memory, and let one thread at a time work on each."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock

from ebbtide.store.profile import Profile

# Rough sizes in bytes.
_LEARNER, _ANSWER, _CARD_TEXT, _CARD_STATE = 12_000, 180, 900, 600


@dataclass(slots=True)
class Slot:
    """One learner's place in the cache. It is `contested` once another worker is known to write for them too."""

    profile: Profile | None = None
    lock: Lock = field(default_factory=Lock)
    users: int = 0
    size: int = 0
    contested: bool = False


class Cache:
    """Profiles by learner, up to about `capacity` bytes. The last one used stays, however large it is."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._slots: OrderedDict[str, Slot] = OrderedDict()
        self._lock = Lock()

    @contextmanager
    def hold(self, learner: str) -> Iterator[Slot]:
        """Wait for a learner's slot, and have it alone."""
        with self._lock:
            slot = self._slots.get(learner) or self._slots.setdefault(learner, Slot())
            self._slots.move_to_end(learner)
            slot.users += 1
        try:
            with slot.lock:
                yield slot
        finally:
            with self._lock:
                slot.users -= 1
                size = _size(slot.profile)
                self._room, slot.size = self._room + slot.size - size, size
                self._evict()

    def _evict(self) -> None:
        while self._room < 0 and len(self._slots) > 1:
            learner, oldest = next(iter(self._slots.items()))
            if oldest.users:
                return
            del self._slots[learner]
            self._room += oldest.size


def _size(profile: Profile | None) -> int:
    if profile is None:
        return _LEARNER
    cards = _CARD_TEXT * profile.shelf.cards_held + _CARD_STATE * profile.shelf.cards_studied
    return _LEARNER + _ANSWER * len(profile.memory) + cards

"""Ask what a review would cause, by trying it on a copy."""

from ebbtide.compiled import kernel
from ebbtide.models.contract import Memory


@kernel
def isolate(memory: Memory, card: int, deck: int, trial: Memory) -> int:
    """Copy all that answers to one card can touch into `trial`, where it is card 0.

    `trial` is a blank memory with room for the card's siblings and for two decks; it can be used again and again.
    Returns the number that `deck` has there.
    """
    trial_deck = min(deck, 1)
    trial.learner[0] = memory.learner[0]
    trial.decks[trial_deck] = memory.decks[deck]
    trial.items[0] = memory.items[memory.links[card].item]
    source, copies = card, 0
    while copies == 0 or source != card:
        trial.cards[copies] = memory.cards[source]
        trial.usage[copies] = memory.usage[source]
        trial.usage[copies].deck = trial_deck
        link = trial.links[copies]
        link.item, link.sibling, link.difficulty = 0, copies + 1, memory.links[source].difficulty
        source, copies = memory.links[source].sibling, copies + 1
    trial.links[copies - 1].sibling = 0
    return trial_deck

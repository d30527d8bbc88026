"""Predict how likely a learner is to recall a card, and choose what to study next."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `import ebbtide` and `ebbtide --help` stay clear of numba and Polars.
_HOMES = {
    "Card": "ebbtide.study.deck",
    "Deck": "ebbtide.study.deck",
    "EbbtideError": "ebbtide.errors",
    "InputError": "ebbtide.errors",
    "Learner": "ebbtide.models.learner",
    "Model": "ebbtide.models.model",
    "Session": "ebbtide.study.session",
    "Store": "ebbtide.store.store",
    "evaluate": "ebbtide.api",
    "explain": "ebbtide.models.adaptive.explanation",
    "fit": "ebbtide.api",
    "grade": "ebbtide.study.grading",
    "load_model": "ebbtide.models.files",
    "predict": "ebbtide.api",
    "rank": "ebbtide.api",
    "read_deck": "ebbtide.formats.decks",
    "read_log": "ebbtide.api",
    "scan_log": "ebbtide.api",
    "simulate": "ebbtide.simulation.comparison",
    "write_predictions": "ebbtide.api",
}


def __getattr__(name: str) -> Any:
    if name == "testing_effect":
        return import_module("ebbtide.testing_effect")
    if name not in _HOMES:
        raise AttributeError(f"module 'ebbtide' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value

"""Predict how likely a learner is to recall a card, and choose what to study next."""

import lazy_loader

__version__ = "0.1.0"

# The names in __init__.pyi load on first use, so that `ebbtide --help` stays clear of numba and Polars.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

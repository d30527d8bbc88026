"""Decks and histories in the files that other programs write and read."""

"""The rules that choose the next card."""

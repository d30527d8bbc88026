"""The three papers' tables, figures and claims, worked out again and set beside the originals."""

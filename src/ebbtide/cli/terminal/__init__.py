"""Studying in a terminal."""

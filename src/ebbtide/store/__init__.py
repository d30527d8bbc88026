"""Learners, their decks and their answers, kept in SQLite or PostgreSQL."""

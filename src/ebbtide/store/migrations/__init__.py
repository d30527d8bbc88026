"""Alembic migrations: each version of the format is one step from the last, and is never edited afterwards."""

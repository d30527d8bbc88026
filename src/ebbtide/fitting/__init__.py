"""Fitting models to answer logs, as sums over blocks of learners."""

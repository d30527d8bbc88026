"""Choosing, asking and grading questions."""

"""Policies compared on simulated learners."""

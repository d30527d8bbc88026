"""What keeps a `Learner` up to date, answer by answer."""

"""Train the adaptive model from nothing, or tune it to a log."""

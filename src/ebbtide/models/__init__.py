"""Models of memory, and the replay that runs any of them over answers."""

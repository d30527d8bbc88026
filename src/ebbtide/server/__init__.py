"""The HTTP API, and the study app that is built on it."""

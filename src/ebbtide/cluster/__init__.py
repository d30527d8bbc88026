"""Logs larger than memory: split by learner on disk, and worked on in this process or on a Dask cluster."""

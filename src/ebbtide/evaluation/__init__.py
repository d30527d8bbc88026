"""Compare models on answers that they were not fitted to."""

"""Metrics for every model, on the public corpora."""

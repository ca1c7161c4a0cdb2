"""Semantic axes as users define, version and check them."""

"""Semantic axes and the arcs of books along them (paper 000)."""

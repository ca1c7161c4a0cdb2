"""Semantic axes, and the arcs of books along them.

The method is that of the article on narrative trajectories of sentence embeddings in Computational
Humanities Research (2026), which these modules call "the article".
"""

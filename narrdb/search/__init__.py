"""Semantic, full-text and hybrid search for passages."""

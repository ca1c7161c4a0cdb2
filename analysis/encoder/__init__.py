"""Sentence encoders: vectors for chunks and texts, and token states for the trained heads."""

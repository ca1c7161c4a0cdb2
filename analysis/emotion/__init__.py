"""Valence, arousal and dominance: lexicons, a contextual head, and their course in a book."""

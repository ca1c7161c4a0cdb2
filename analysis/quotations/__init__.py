"""Finding direct speech in a text."""

"""Story structure and concept."""

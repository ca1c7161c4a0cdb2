"""Project Gutenberg: its catalogue, and downloads from its mirrors."""

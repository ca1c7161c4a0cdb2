"""Project Gutenberg: its catalogue, its way of writing names, and its mirrors."""

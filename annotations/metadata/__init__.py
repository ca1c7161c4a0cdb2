"""Books' metadata: reading it, matching it to books, and the collections that filter on it."""

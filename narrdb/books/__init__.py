"""The library: adding books, encoding them, and each book's own page."""

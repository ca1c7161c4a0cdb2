"""The book by chapter, with its speech and mentions."""

"""The reader: a book by chapter, in which its speech and mentions can be corrected."""

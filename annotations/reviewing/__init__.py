"""Which turns to check next, what to offer for each, and how good the book is by now."""

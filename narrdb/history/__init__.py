"""Who changed what, and its undoing."""

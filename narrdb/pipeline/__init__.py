"""The stages that analyse a book, and the workers that run whichever are stale."""

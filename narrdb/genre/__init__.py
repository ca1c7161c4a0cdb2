"""The study of genre."""

"""Turning the files that people have into documents."""

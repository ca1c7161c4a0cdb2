"""A book's characters, places and mentions: their stage, tables and pages."""

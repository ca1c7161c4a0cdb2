"""A book's places, from the names in its text and from a script's scene headings."""

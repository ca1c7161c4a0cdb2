"""A book's places and networks."""

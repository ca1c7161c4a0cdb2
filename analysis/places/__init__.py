"""A book's named places, and where its narration sets the scene."""

"""The one transformer pass over a book: chunk vectors, and token states for the trained heads."""

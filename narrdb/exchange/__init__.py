"""Labels and casts, in and out."""

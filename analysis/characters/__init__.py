"""Who is who across a whole book."""

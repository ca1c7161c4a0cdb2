"""Find passages in the corpus."""

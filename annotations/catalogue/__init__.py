"""Books' metadata, and the collections that follow from it."""

"""Training recipes for the models."""

"""The studies of semantic trajectories."""

"""The studies of emotion and of story shapes."""

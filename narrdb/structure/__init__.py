"""The categories of a story's segments, and the study of its concept."""

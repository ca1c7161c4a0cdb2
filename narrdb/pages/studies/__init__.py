"""Ask for a study, and read its result."""

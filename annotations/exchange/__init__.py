"""Import and export: labels and casts on their way between files, editions and databases."""

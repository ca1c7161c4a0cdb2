"""Labels on their way between books, files and databases."""

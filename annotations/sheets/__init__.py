"""CSV as people and spreadsheets write it."""

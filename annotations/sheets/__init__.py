"""Read CSV files and workbooks as people and spreadsheets write them."""

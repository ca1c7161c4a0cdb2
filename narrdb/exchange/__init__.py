"""Import and export of a book's labels and cast in the browser."""

"""The emotion of stored books: its stage, tables, pages, API and studies."""

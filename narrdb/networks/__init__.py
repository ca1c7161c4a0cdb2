"""Networks of characters and places: their stage, tables, pages, files and studies."""

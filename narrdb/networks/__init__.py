"""The networks of stored books, as the stage, the pages, the files and the studies read them."""

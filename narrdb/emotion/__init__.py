"""The emotion of stored books, as the stage, the pages and the studies all read it."""

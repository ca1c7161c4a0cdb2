"""Networks of characters and places: the graphs of Bleiweiss (2023), and some others."""

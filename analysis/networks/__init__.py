"""Who is where, and with whom: the graphs of Bleiweiss (2023), and some others."""

"""Who is where, and with whom: paper 004's graphs, and some that it lacks."""

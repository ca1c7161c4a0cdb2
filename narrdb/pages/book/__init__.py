"""A book's page. Each panel has its own module and address, so that it refreshes alone."""

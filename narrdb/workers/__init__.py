"""Background workers: all that touches django-q2."""

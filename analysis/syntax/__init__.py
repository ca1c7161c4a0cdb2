"""Words, sentences and syntax, from spaCy, as arrays."""

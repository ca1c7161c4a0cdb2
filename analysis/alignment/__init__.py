"""Find the passages of one edition of a text in another."""

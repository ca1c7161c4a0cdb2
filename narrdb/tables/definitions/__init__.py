"""The tables, by subject. Names and types are a contract: add to them, never change them."""

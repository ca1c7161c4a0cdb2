"""Quotations and their speakers, as the server stores and shows them."""

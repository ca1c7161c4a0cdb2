"""Quotation detection: find the direct speech in a text, and group it into turns."""

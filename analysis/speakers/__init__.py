"""Quotation attribution: who speaks each turn, and to whom."""

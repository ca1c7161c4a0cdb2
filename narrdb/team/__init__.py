"""Assignments, agreement and adjudication."""

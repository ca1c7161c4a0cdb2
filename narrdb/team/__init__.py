"""Teamwork: members, assignments, inter-annotator agreement and adjudication."""

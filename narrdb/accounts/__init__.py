"""Logging in, passwords and API tokens."""

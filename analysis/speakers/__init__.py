"""Deciding who speaks each turn."""

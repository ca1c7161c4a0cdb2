"""Nested mentions of people and places, and events."""

"""Mention and event detection, and mentions' uses: speech tags, vocatives and locatives."""

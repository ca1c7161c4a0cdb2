"""The Django app that holds the data, the actions that change it, and its admin."""

"""The languages that have models."""

ENGLISH = "en"
LANGUAGES = (ENGLISH,)

"""What search, axes and the measures of emotion need of a language."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Meaning:
    text_search: str  # PostgreSQL's configuration

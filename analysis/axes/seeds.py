"""The words that define an axis."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pole:
    label: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Seeds:
    name: str
    positive: Pole
    negative: Pole


def pole(label: str, words: str) -> Pole:
    return Pole(label, tuple(words.split()))

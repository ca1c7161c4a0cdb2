"""Precision, recall and F1 from counts that add up over books."""

from collections.abc import Hashable, Set
from dataclasses import dataclass
from typing import Any

Metrics = dict[str, Any]


@dataclass(frozen=True)
class Counts:
    right: int = 0
    found: int = 0
    true: int = 0

    @classmethod
    def of(cls, found: Set[Hashable], true: Set[Hashable]) -> "Counts":
        return cls(len(found & true), len(found), len(true))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.right + other.right, self.found + other.found, self.true + other.true)

    @property
    def precision(self) -> float:
        return self.right / self.found if self.found else 1.0

    @property
    def recall(self) -> float:
        return self.right / self.true if self.true else 1.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.true) if self.found + self.true else 1.0

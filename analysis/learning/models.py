"""The trained heads that one analysis uses."""

from dataclasses import dataclass, fields

from analysis.languages import DEFAULT, Language
from analysis.learning.weights import Weights, shipped


@dataclass(frozen=True)
class Models:
    mentions: Weights
    coreference: Weights
    speakers: Weights
    emotion: Weights

    @classmethod
    def shipped(cls, language: Language = DEFAULT) -> "Models":
        return cls(*(shipped(name, language) for name in MODEL_NAMES))


MODEL_NAMES = tuple(field.name for field in fields(Models))

"""The trained heads that one analysis uses."""

from dataclasses import dataclass, fields

from analysis.learning.weights import Weights, shipped


@dataclass(frozen=True)
class Models:
    mentions: Weights
    coreference: Weights
    speakers: Weights
    emotion: Weights

    @classmethod
    def shipped(cls) -> "Models":
        return cls(*map(shipped, MODEL_NAMES))


MODEL_NAMES = tuple(field.name for field in fields(Models))

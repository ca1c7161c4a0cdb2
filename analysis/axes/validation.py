"""How far an axis can be trusted: the checks of paper 000's Tables 3 and 5."""

import csv
from dataclasses import dataclass

import numpy as np

from analysis.axes.projection import project, semantic_axis
from analysis.encoder.base import Floats, unit
from analysis.languages import DEFAULT, Language

TRIALS = 1000


@dataclass(frozen=True)
class PairScores:
    accuracy: float  # the share of sentences whose score has their pole's sign
    ordered: float  # the share of pairs whose positive sentence scores higher
    random_mean: float  # the accuracy of random axes
    random_best: float


def leave_one_out(positive: Floats, negative: Floats) -> list[float | None]:
    """The cosine with the whole axis when each word is left out; None for a pole's only word."""
    axis, words = semantic_axis(positive, negative), np.concatenate([positive, negative])
    sides = np.arange(len(words)) < len(positive)
    cosines: list[float | None] = []
    for place in range(len(words)):
        rest, side = np.delete(words, place, axis=0), np.delete(sides, place)
        has_poles = side.any() and not side.all()
        cosines.append(float(semantic_axis(rest[side], rest[~side]) @ axis) if has_poles else None)
    return cosines


def placebo_cosines(positive: Floats, negative: Floats, *, seed: int = 0) -> Floats:
    """The axis's cosine with axes whose poles are its own words, dealt out again at random."""
    axis, words = semantic_axis(positive, negative), np.concatenate([positive, negative])
    random, size = np.random.default_rng(seed), len(positive)
    deals = (random.permutation(len(words)) for _ in range(TRIALS))
    # Neither the true deal nor its mirror image is a placebo.
    mixed = (d for d in deals if 0 < (d[:size] < size).sum() < size or size != len(negative))
    placebos = [
        semantic_axis(words[d[:size]], words[d[size:]]) for d in mixed if max(d[:size]) >= size
    ]
    return np.array(placebos, dtype=np.float32).reshape(-1, len(axis)) @ axis


def score_pairs(axis: Floats, positive: Floats, negative: Floats, *, seed: int = 0) -> PairScores:
    """Row i of `positive` and of `negative` are the vectors of one pair's sentences."""
    sentences = np.concatenate([positive, -negative])
    random = unit(np.random.default_rng(seed).standard_normal((TRIALS, len(axis))))
    by_chance = (sentences @ random.T > 0).mean(axis=0)
    return PairScores(
        float((project(sentences, axis) > 0).mean()),
        float((project(positive, axis) > project(negative, axis)).mean()),
        float(by_chance.mean()),
        float(by_chance.max()),
    )


def shipped_pairs(axis: str, language: Language = DEFAULT) -> list[tuple[str, str]]:
    """Model-labelled, for the default axes. No sentence holds a seed word of its axis."""
    with language.meaning.pairs.open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [(row["positive"], row["negative"]) for row in rows if row["axis"] == axis]

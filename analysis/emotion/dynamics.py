"""Emotion dynamics: voices, their arcs and fourteen metrics (Vishnubhotla et al., 2024)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Doubles
from analysis.document.spans import Span
from analysis.emotion.lexicons import Tokens
from analysis.inference.statistics import group_means

NOVEL, NARRATION, DIALOGUE, CHARACTER, NARRATOR = VOICE_KINDS = (
    "novel",
    "narration",
    "dialogue",
    "character",
    "narrator",
)
_LONGEST_CUE = 120  # characters
WINDOW = 500  # tokens, whether or not the lexicon has them
STRETCH = 2  # windows: the length at which voices are compared
_POLAR = (0.33, 0.67)
_ROUNDING = 1e-9  # in a running sum, which must not look like leaving the home base
_OF_DISPLACEMENTS = ("peak_distance", "displacement_length", "rise_rate", "recovery_rate")
METRICS = (
    *("mean", "variability"),
    *(side + name for side in ("", "low_", "high_") for name in _OF_DISPLACEMENTS),
)
# All but the mean depend on the length of the arc that they are measured on.
MATCHED = {name: f"matched_{name}" for name in METRICS[1:]}


@dataclass(frozen=True, eq=False)
class Voice:
    """The tokens of the novel, its narration, its dialogue, one speaker or one narrator."""

    kind: str
    tokens: NDArray[np.int64]
    speaker: int | None = None


@dataclass(frozen=True)
class Displacements:
    """The maximal runs of steps outside the home base."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    peaks: NDArray[np.int64]  # the first step that lies farthest out
    distances: Doubles  # of those, from the edge of the home base
    are_high: NDArray[np.bool_]


def speaker_cues(text: str, turns: Iterable[Span]) -> Iterator[Span]:
    """Yield the cue before each speech of a script, from the start of the last line with words.

    A role called Hope would otherwise be scored whenever she speaks.
    """
    done = 0
    for start, end in turns:
        reach = max(done, start - _LONGEST_CUE)
        lines = text[reach:start].rstrip().split("\n")
        # A parenthetical has a line of its own under the cue.
        kept = lines[: -2 if lines[-1].lstrip().startswith("(") else -1]
        yield Span(reach + len("\n".join(kept)), start)
        done = end


def find_voices(tokens: Tokens, speech: Iterable[tuple[Span, int | None]]) -> list[Voice]:
    """Return the novel, its narration and its dialogue, then each speaker from the most talkative.

    `speech` is each quotation in order, with its speaker if that is known.
    """
    stretches, by_speaker = [], defaultdict(list)
    for span, speaker in speech:
        stretches.append(span)
        if speaker is not None:
            by_speaker[speaker].append(span)
    everything, spoken = np.arange(len(tokens)), tokens.inside(stretches)
    characters = (Voice(CHARACTER, tokens.inside(own), who) for who, own in by_speaker.items())
    return [
        Voice(NOVEL, everything),
        Voice(NARRATION, np.delete(everything, spoken)),
        Voice(DIALOGUE, spoken),
        *sorted(characters, key=lambda voice: -len(voice.tokens)),
    ]


def narrators_voices(
    tokens: Tokens, narration: Voice, narrators: Iterable[tuple[Span, int | None]]
) -> list[Voice]:
    """Divide the narration among its narrators, from the longest share; [] if it has only one.

    `narrators` is each stretch of the body in order. None is a narrator outside the story.
    """
    stretches = defaultdict(list)
    for span, narrator in narrators:
        stretches[narrator].append(span)
    is_narrated = np.bincount(narration.tokens, minlength=len(tokens)) > 0
    voices = [
        Voice(NARRATOR, own, narrator)
        for narrator, spans in stretches.items()
        for inside in [tokens.inside(spans)]
        if len(own := inside[is_narrated[inside]])
    ]
    return sorted(voices, key=lambda voice: -len(voice.tokens)) if len(voices) > 1 else []


def polar_only(values: Doubles) -> Doubles:
    """Replace with NaN the neutral values, which would flatten the arc."""
    return np.where((values <= _POLAR[0]) | (values >= _POLAR[1]), values, np.nan)


def rolling_arc(values: Doubles, window: int = WINDOW) -> Doubles:
    """Return the mean of the values that are not NaN in each window, which moves by one token.

    A window with none lies on the line between its neighbours. Empty if there is no such mean.
    """
    is_hit = ~np.isnan(values)
    sums, hits = (np.cumsum(np.append(0, one)) for one in (np.nan_to_num(values), is_hit))
    sums, hits = sums[window:] - sums[:-window], hits[window:] - hits[:-window]
    if not len(known := np.flatnonzero(hits)):
        return np.zeros(0)
    if len(known) == len(hits):
        return np.asarray(sums / hits)
    return np.asarray(np.interp(np.arange(len(hits)), known, sums[known] / hits[known]))


def displacements(arcs: Doubles) -> Displacements:
    """Find the runs outside the home base, which is the mean ± one population standard deviation.

    Of several arcs, each row has its own home base, and steps are counted on through the rows.
    """
    offsets = arcs - arcs.mean(axis=-1, keepdims=True)
    beyond = np.abs(offsets) - arcs.std(axis=-1, keepdims=True)
    sides = np.sign(offsets) * (beyond > _ROUNDING)
    cuts = np.flatnonzero(np.diff(sides, prepend=2))
    beyond, sides = beyond.ravel(), sides.ravel()
    lengths = np.diff(cuts, append=arcs.size)
    farthest = np.maximum.reduceat(beyond, cuts)
    at_peak = np.flatnonzero(beyond >= np.repeat(farthest, lengths) - _ROUNDING)
    peaks, outside = at_peak[np.searchsorted(at_peak, cuts)], sides[cuts] != 0
    columns = (cuts, cuts + lengths, peaks, farthest, sides[cuts] > 0)
    return Displacements(*(column[outside] for column in columns))


def metric_rows(arcs: Doubles) -> Doubles:
    """Return arcs x `METRICS` for arcs of one length, with NaN where a metric is undefined.

    A rate is the peak's distance over the steps before or after it, where there are any.
    """
    runs = displacements(arcs)
    before, after = runs.peaks - runs.starts, runs.ends - 1 - runs.peaks
    rates = (runs.distances / np.where(steps, steps, np.nan) for steps in (before, after))
    each = np.column_stack([runs.distances, runs.ends - runs.starts, *rates])
    high = runs.are_high[:, None]
    by_side = np.hstack([each, np.where(high, np.nan, each), np.where(high, each, np.nan)])
    means = group_means(by_side, runs.starts // arcs.shape[1], len(arcs))
    return np.column_stack([arcs.mean(axis=1), arcs.std(axis=1), means])


def metrics(arc: Doubles) -> dict[str, float | None]:
    """Return the metrics of a whole arc. They describe it, but do not compare across lengths."""
    return metrics_by_name(metric_rows(arc[None])[0])


def matched_metrics(arcs: Sequence[Doubles], window: int, stretch: int = STRETCH) -> Doubles:
    """Return arcs x `METRICS`, measured so that they do not depend on how much a voice speaks.

    A longer arc has room to wander farther, and for longer. So each voice is covered with evenly
    spaced stretches of `stretch` windows of tokens, whose arcs overlap as little as they can. Each
    has its own home base, and their metrics are averaged. A voice shorter than one stretch has
    NaN. The mean needs no matching, and is the whole arc's.
    """
    steps = (stretch - 1) * window + 1
    starts = [
        (voice, start)
        for voice, arc in enumerate(arcs)
        if len(arc) >= steps
        for start in np.linspace(0, len(arc) - steps, -(-len(arc) // steps)).astype(int)
    ]
    found = np.full((len(arcs), len(METRICS)), np.nan)
    if starts:
        stretches = np.array([arcs[voice][start : start + steps] for voice, start in starts])
        found = group_means(metric_rows(stretches), [voice for voice, _ in starts], len(arcs))
    found[:, 0] = [arc.mean() for arc in arcs]
    return found


def all_metrics(
    arcs: Sequence[Doubles], window: int, stretch: int = STRETCH
) -> Iterator[dict[str, float | None]]:
    """Yield each arc's `metrics`, and then its `matched_metrics` under the names in `MATCHED`."""
    for arc, row in zip(arcs, matched_metrics(arcs, window, stretch), strict=True):
        matched = metrics_by_name(row)
        yield metrics(arc) | {column: matched[name] for name, column in MATCHED.items()}


def metrics_by_name(row: Doubles) -> dict[str, float | None]:
    """Return a row of `METRICS` by name, with None for NaN."""
    return {n: None if np.isnan(v) else float(v) for n, v in zip(METRICS, row, strict=True)}

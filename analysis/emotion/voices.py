"""Divide a book's tokens among its voices."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.document.spans import Span
from analysis.emotion.tokens import Tokens

NOVEL, NARRATION, DIALOGUE, CHARACTER = KINDS = ("novel", "narration", "dialogue", "character")
_LONGEST_CUE = 120  # characters


@dataclass(frozen=True, eq=False)
class Voice:
    kind: str
    tokens: NDArray[np.int64]
    speaker: int | None = None


def cues(text: str, turns: Iterable[Span]) -> Iterator[Span]:
    """What stands before each speech of a script, from the start of the last line that has words.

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
    """The three that every book has, and then the speakers, from the most talkative.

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

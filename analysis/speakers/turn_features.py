"""What the speaker model knows of a turn, whoever speaks it."""

import numpy as np
from scipy import sparse

from analysis.document.evidence import Evidence
from analysis.document.mentions import FORMS
from analysis.document.turns import Indices, TurnLayout
from analysis.speakers.tags import Tags
from analysis.speakers.vocabulary import ENDINGS, OPENERS, VERBS

_LENGTHS = (1, 3, 6, 12, 25, 50, 100, 250, 600)  # in words
_PARAGRAPHS = (1, 2, 3, 5)
_SHARES = (0.01, 0.1, 0.25, 0.5)
_SIZE = len(_LENGTHS) + 1
_HEADINGS = ("chapter", "book", "part", "volume")
_LONGEST_HEADING = 10  # words

TURN_FEATURES = (
    *[_SIZE] * 6,
    *[len(_PARAGRAPHS) + 1] * 2,
    *[len(_SHARES) + 1] * 2,
    OPENERS.size,
    ENDINGS.size,
    ENDINGS.size,
    ENDINGS.size,
    VERBS.size + 1,
    len(FORMS) + 1,
    *[2] * 6,
)


def describe_turns(
    evidence: Evidence, layout: TurnLayout, tags: Tags, speech: sparse.csr_array
) -> Indices:
    """A row of TURN_FEATURES for each turn. `speech` is from `voices.speech_vectors`."""
    if not len(layout):
        return np.zeros((0, len(TURN_FEATURES)), dtype=np.int64)
    words, lower = evidence.words, layout.lower
    starts, ends = layout.starts, layout.ends
    turn, begin, stop = layout.stretches.T
    spoken = np.bincount(turn, stop - begin, minlength=len(layout))
    # The book's ends count as long stretches of narration.
    apart = np.concatenate([[_LENGTHS[-1]], layout.lead_starts[1:] - layout.tail_ends[:-1]])
    lengths = [
        spoken,
        ends - starts - spoken,
        starts - layout.lead_starts - 1,
        layout.tail_ends - ends - 1,
        apart,
        np.roll(apart, -1),
    ]
    opening, closing = words.paragraphs[starts], words.paragraphs[ends - 1]
    breaks = np.append(_PARAGRAPHS[-1], opening[1:] - closing[:-1])
    headings = np.searchsorted(_headings(evidence, layout), starts)
    new_chapter = np.diff(headings, prepend=-1) > 0
    last_words = ENDINGS.number(lower[word] for word in ends - 1)
    questions = np.cumsum([False, *(word == "?" for word in lower)])
    has_tag = tags.subjects >= 0
    verbs = VERBS.number(words.senses)[words.lemma_ids[tags.verbs]]
    return np.column_stack(
        [
            *(np.digitize(length, _LENGTHS) for length in lengths),
            np.digitize(breaks, _PARAGRAPHS),
            np.digitize(np.roll(breaks, -1), _PARAGRAPHS),
            *(np.digitize(_echo(speech, back), _SHARES) for back in (1, 2)),
            OPENERS.number(lower[word].lstrip("'‘`") for word in starts),
            last_words,
            np.roll(last_words, 1),
            ENDINGS.number(lower[max(0, word - 2)] for word in starts),
            np.where(has_tag, verbs + 1, 0),
            np.append(evidence.mentions.forms.astype(np.int64) + 1, 0)[tags.subjects],
            new_chapter,
            np.roll(new_chapter, -1),
            closing > opening,
            [words.forms[word][0].islower() for word in starts],
            questions[ends] > questions[starts],
            has_tag & (tags.verbs < starts),
        ]
    )


def _echo(speech: sparse.csr_array, back: int) -> np.ndarray:
    """How far each turn repeats the words of the one `back` turns before it."""
    shares = np.zeros(speech.shape[0])
    if back < len(shares):
        shares[back:] = (speech[back:] * speech[:-back]).sum(axis=1)
    return shares


def _headings(evidence: Evidence, layout: TurnLayout) -> list[int]:
    """The first words of short paragraphs that look like headings or rows of stars."""
    words = evidence.words
    starts = np.flatnonzero(np.diff(words.paragraphs, prepend=-1))
    lengths = np.diff(starts, append=len(words))
    return [
        start
        for start, length in zip(starts.tolist(), lengths.tolist(), strict=True)
        if length <= _LONGEST_HEADING
        and (layout.turn_of[start : start + length] < 0).all()
        and (
            layout.lower[start] in _HEADINGS
            or not any(map(str.islower, "".join(words.forms[start : start + length])))
        )
    ]

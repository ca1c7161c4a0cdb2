"""Compare the speech of women and men, in books by women and by men.

A voice is the turns of one gender's speakers in one book, as axes x turns of scores.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from analysis.axes.arcs import ChunkScores, Smoother
from analysis.document.arrays import Doubles
from analysis.document.language import Language
from analysis.document.person_names import usual_femaleness
from analysis.document.spans import Span
from analysis.inference.authors import Codes, author_means
from analysis.inference.estimates import Estimate, difference, mean
from analysis.inference.permutation_tests import PermutationTest

Mask = NDArray[np.bool_]

WORDS_A_SIDE = 10
_REACH = 200  # characters in which those words are sought
_WORD = re.compile(r"[^\W_]+")
SPEAKERS, AUTHORS, INTERACTION = "speakers", "authors", "interaction"
RUN = 40  # turns that are permuted together: a long conversation
_PERMUTATIONS = 39
# With fewer, a group's mean arc depends so much on each author that their deviations are not
# independent enough for a t-test.
FEWEST_FOR_DEVIATIONS = 6


@dataclass(frozen=True)
class GenderContrast:
    """The difference, female less male, on each axis."""

    of: str  # SPEAKERS, AUTHORS or INTERACTION
    among: str  # the other factor's gender, or "" for both
    books: Codes  # the rows behind it
    estimates: list[Estimate]


def window_gender(text: str, first: Span, following: int, language: Language) -> str:
    """Predict a speaker's gender from the nearest "he", "she" or given name, as the article does.

    `first` is the turn's first quotation, and `following` is where the next speech starts. The
    words after the quotation win a tie. This is a baseline for the attributed speakers.
    """
    before = _WORD.findall(text[max(0, first.start - _REACH) : first.start])[::-1]
    after = _WORD.findall(text[first.end : min(following, first.end + _REACH)])
    for word in chain(*zip_longest(after[:WORDS_A_SIDE], before[:WORDS_A_SIDE], fillvalue="")):
        name = usual_femaleness(word.lower(), language.grammar) if word.istitle() else None
        if (femaleness := language.meaning.subjects.get(word.lower(), name)) is not None:
            return "female" if femaleness else "male"
    return "unknown"


def gender_contrasts(
    women: Doubles, men: Doubles, authors: Codes, by_women: Mask, by_men: Mask
) -> list[GenderContrast]:
    """Return the effects of the speaker's and the author's gender, and their interaction.

    `women` and `men` are books x axes of their speakers' mean scores, NaN where a book lacks that
    voice. Speakers are compared within each book that has both voices, and then by author. Authors
    are compared by Welch's test, and the interaction is that test of the gaps between speakers.
    """
    gaps, found = women - men, []
    has_both = ~np.isnan(gaps[:, 0])
    sides = {"female": by_women & has_both, "male": by_men & has_both}
    for among, rows in {"": has_both, **sides}.items():
        # Where all the authors have one gender, that would be the same test again.
        if rows.any() and not (among and (rows == has_both).all()):
            estimates = [mean(axis, authors[rows]) for axis in gaps[rows].T]
            found.append(GenderContrast(SPEAKERS, among, np.flatnonzero(rows), estimates))
    for of, among, values in (
        (AUTHORS, "", (women + men) / 2),
        (AUTHORS, "female", women),
        (AUTHORS, "male", men),
        (INTERACTION, "", gaps),
    ):
        first, second = (side & ~np.isnan(values[:, 0]) for side in (by_women, by_men))
        if first.any() and second.any():
            estimates = [
                difference(axis[first], authors[first], axis[second], authors[second])
                for axis in values.T
            ]
            found.append(GenderContrast(of, among, np.flatnonzero(first | second), estimates))
    return found


def mean_absolute_deviations(
    voices: Sequence[ChunkScores], authors: Codes, smoother: Smoother, random: np.random.Generator
) -> list[PermutationTest]:
    """Test, on each axis, the mean over authors and time of |a voice's arc - the mean arc|.

    Few turns make a rough arc, which lies far from any mean. So the null gives each voice as many
    turns as it has, drawn from those of all the voices in runs of neighbouring turns.
    """
    pool = np.concatenate(voices, axis=1)
    starts = np.arange(0, pool.shape[1], RUN)
    orders = random.permuted(np.tile(starts, (_PERMUTATIONS, 1)), axis=1)
    terms, first = [], 0
    for voice in voices:
        places = first + np.arange(voice.shape[1])
        permuted = pool.take(orders[:, places // RUN] + places % RUN, axis=1, mode="wrap")
        terms.append(smoother.terms(np.concatenate([voice[None], permuted.swapaxes(0, 1)])))
        first += voice.shape[1]
    observed, *null = (
        author_means(_deviations(np.array(draw), authors, smoother), authors)[1].mean(axis=0)
        for draw in zip(*terms, strict=True)
    )
    return list(map(PermutationTest, observed.tolist(), np.array(null).T))


def matched_deviations(
    women: Sequence[ChunkScores],
    men: Sequence[ChunkScores],
    authors: Codes,
    smoother: Smoother,
    random: np.random.Generator,
) -> tuple[Doubles, list[Estimate]]:
    """Compare the mean absolute deviations of each book's two voices, at the same length.

    The longer voice keeps as many turns as the shorter has, drawn at random and left in order.
    Returns 2 x axes of the women's and the men's deviation, and the first less the second.
    """
    terms = []
    for pair in zip(women, men, strict=True):
        length = min(voice.shape[1] for voice in pair)
        kept = [np.sort(random.permutation(voice.shape[1])[:length]) for voice in pair]
        terms.append(smoother.terms(np.array([v[:, k] for v, k in zip(pair, kept, strict=True)])))
    sides = [_deviations(side, authors, smoother) for side in np.swapaxes(terms, 0, 1)]
    estimates = [mean(axis, authors) for axis in (sides[0] - sides[1]).T]
    if estimates[0].authors[0] < FEWEST_FOR_DEVIATIONS:
        estimates = [replace(one, error=None) for one in estimates]
    return np.array([author_means(side, authors)[1].mean(axis=0) for side in sides]), estimates


def _deviations(terms: Doubles, authors: Codes, smoother: Smoother) -> Doubles:
    """Voices x axes."""
    away = smoother.curves(terms - author_means(terms, authors)[1].mean(axis=0))
    return np.asarray(np.abs(away, out=away).mean(axis=-1))

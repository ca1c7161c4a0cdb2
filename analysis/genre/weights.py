"""How far each facet moves unseen books towards their own genre, and the test of it."""

from analysis.genre.features import Matrix
from analysis.genre.svm import against_rivals, pairs
from analysis.inference.authors import Codes
from analysis.inference.estimates import Estimate, adjusted
from analysis.inference.held_out import separation


def for_genres(by_pair: Matrix, genres: int) -> Matrix:
    """... x pairs becomes ... x genres: the mean over a genre's rivals."""
    return against_rivals(by_pair, genres).sum(axis=-1) / (genres - 1)


def genre_weights(pulls: Matrix, genres: Codes, authors: Codes, folds: int) -> list[Estimate]:
    """Return, for each genre and then each facet, its books' pull less that of all the others.

    `pulls` is facets x books x pairs. The estimates are corrected for their number.
    """
    count = int(genres.max()) + 1
    # Of two genres, each one's weights are the other's, and count once.
    tested = count if count > 2 else 1
    estimates = [
        separation(facet[own], authors[own], facet[~own], authors[~own], folds)
        for genre, by_facet in enumerate(for_genres(pulls, count).transpose(2, 0, 1)[:tested])
        for own in [genres == genre]
        for facet in by_facet
    ]
    return adjusted(estimates) * (count // tested)


def pair_weights(pulls: Matrix, genres: Codes, authors: Codes, folds: int) -> list[Estimate]:
    """Return the same for each pair: the pull of its first genre's books less its second's."""
    sides = [(genres == a, genres == b) for a, b in zip(*pairs(genres.max() + 1), strict=True)]
    estimates = [
        separation(facet[first], authors[first], facet[second], authors[second], folds)
        for pair, (first, second) in enumerate(sides)
        for facet in pulls[:, :, pair]
    ]
    return adjusted(estimates)

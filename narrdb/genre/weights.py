"""Report the weights of the facets, the words behind them, and passages that use those words.

These are Figures 4 to 6 of Mélanie-Becquet et al. (2024).
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from sklearn.metrics import confusion_matrix

from analysis.document.spans import readable
from analysis.document.words import Words
from analysis.genre.features import BASELINE, BLOCKS, FACETS, GenreCorpus, Matrix, Occurrences
from analysis.genre.svm import WordWeights, pairs
from analysis.genre.validation import CrossValidation, for_genres, genre_weights, pair_weights
from analysis.inference.authors import Codes
from analysis.inference.estimates import Estimate, mean
from analysis.readers.document import one_line
from narrdb.charts import plots
from narrdb.genre.sample import Sample, read_book
from narrdb.pipeline.stage import Progress
from narrdb.studies import significance
from narrdb.studies.kind import Findings, Values
from narrdb.studies.wording import format_interval, format_number, listed

_LEVELS = (0.05, 0.01, 0.001)
_NAMED = 3  # weights, in the summary
_STARS = "Stars mark q below 0.05, 0.01 and 0.001."
FACET_KEY = (
    "The facets are locations (LOC), facilities (FAC), vehicles (VEH), towns and countries (GPE), "
    "times (TIME), and people's verbs (AGENT, PATIENT) and adjectives (ADJ)."
)
_LISTED = 10  # words of each facet, for a class or for each side of a pair
_DRAWN = 15  # words of a class, from all its facets
_QUOTED = 3  # words of each facet that have passages
_PASSAGES = 2  # for a word, each by another author
_CONTEXT = 20  # words on either side, within the paragraph
_FITTED = (
    "The model is fitted to all the books, so it has such words even where it does no better "
    "than chance."
)


class _Word(NamedTuple):
    genre: int
    block: str
    rank: int
    lemma: str
    weight: float
    users: Codes  # the genre's books that have it, the most frequent first


def report_facets(
    sample: Sample,
    validation: CrossValidation,
    weights: Mapping[str, WordWeights],
    folds: int,
    findings: Findings,
) -> None:
    """Add each facet's weight for each class and for each pair of classes."""
    estimates = genre_weights(validation.contributions, sample.genres, sample.authors, folds)
    meaning = (
        "How much further each facet moves a class's unseen books towards it than it moves the "
        "others, with intervals that are corrected for their number."
    )
    sheet = findings.table("facet_weights", meaning, _facets_by_genre(sample, weights, estimates))
    chart = plots.dots(
        sheet,
        "weight",
        "facet",
        label="stars",
        interval=("low", "high"),
        interval_label=plots.CORRECTED,
        reference=0,
        panel="genre",
    )
    sizes = "; ".join(f"{name}, {sample.describe(i)}" for i, name in enumerate(sample.names))
    key = f"{_STARS} {FACET_KEY} The classes: {sizes}."
    findings.chart("facet_weights", f"{meaning} {key}", chart)
    _say(sample, estimates, findings)
    sheet = findings.table(
        "pair_weights",
        "How far each facet moves two classes' unseen books apart. `to_first` and `to_second` are "
        "how far it moves each one's books their own way.",
        _facets_by_pair(sample, validation, weights, folds),
    )
    chart = plots.heatmap(sheet, "weight", "pair", "facet", label="stars", has_value=True)
    findings.chart("pair_weights", f"Which facets tell each pair apart. {key}", chart)


def report_words(
    sample: Sample,
    corpus: GenreCorpus,
    weights: Mapping[str, WordWeights],
    findings: Findings,
    progress: Progress,
) -> None:
    """Add the words that weigh most for each class and each pair, with passages."""
    empty = [name for name in FACETS if not len(weights[name].columns)]
    findings.left_out("as no two authors share a word of the facet", empty)
    found = [
        word for name in BLOCKS for word in _words_by_genre(sample, corpus, name, weights[name])
    ]
    found.sort(key=lambda word: word.genre)
    findings.table(
        "words",
        "The words that speak most for each class, in models fitted to all the books, and how "
        "many of its books and authors use them.",
        (_row(sample, word) for word in found if word.rank < _LISTED),
    )
    _draw(sample, [word for word in found if word.block != BASELINE], "facet", findings)
    _draw(sample, [word for word in found if word.block == BASELINE], "baseline", findings)
    findings.table(
        "pair_words",
        "The words that speak most for each side of a pair.",
        _words_by_pair(sample, corpus, weights),
    )
    passages = _passages(sample, [word for word in found if word.rank < _QUOTED], progress)
    # A page shows only the head of a long table, and these rows are for their links.
    for position, name in enumerate(sample.names, start=1):
        findings.table(
            f"passages_{position}",
            f"The weightiest words of each facet for {name}, in its books that use them most.",
            (row for row in passages if row["genre"] == name),
        )


def draw_confused_pair(
    sample: Sample,
    corpus: GenreCorpus,
    validation: CrossValidation,
    weights: WordWeights,
    findings: Findings,
) -> None:
    """Draw the bag of words' coefficients for the two classes that it most often confuses."""
    first, second = pairs(len(sample.names))
    matrix = confusion_matrix(sample.genres, validation.predicted(BASELINE))
    pair = int((matrix + matrix.T)[first, second].argmax())
    towards, words = weights.by_pair[:, pair], corpus.blocks[BASELINE].words
    one, other = sample.names[first[pair]], sample.names[second[pair]]
    caption = (
        f"The bag of words' largest coefficients for {one} against {other}"
        f"{', the pair that it most often confuses' if len(first) > 1 else ''}. {_FITTED}"
    )
    sheet = findings.table(
        "pair_coefficients",
        caption,
        (
            {
                "word": words[weights.columns[place]],
                "speaks_for": one if towards[place] > 0 else other,
                "coefficient": towards[place],
            }
            for place in (*_heaviest(towards, _DRAWN), *_heaviest(-towards, _DRAWN)[::-1])
        ),
    )
    if sheet.rows:
        sizes = {one: sample.describe(first[pair]), other: sample.describe(second[pair])}
        chart = plots.bars(sheet, "coefficient", "word", colour="speaks_for", poles=(other, one))
        said = "; ".join(f"{name}, {size}" for name, size in sizes.items())
        findings.chart(sheet.name, f"{caption} The classes: {said}.", chart)


def _pair_name(sample: Sample, first: int, second: int) -> str:
    return f"{sample.names[first]} / {sample.names[second]}"


def _say(sample: Sample, estimates: list[Estimate], findings: Findings) -> None:
    names = [f"{facet} for {name}" for name in sample.names for facet in FACETS]
    pairs_of = zip(FACETS if len(sample.names) == 2 else names, estimates, strict=False)
    shown = sorted((one for one in pairs_of if one[1].is_shown), key=lambda one: -one[1].value)
    if shown:
        said = [
            f"{name} ({format_number(one.value)}, {format_interval(one)})"
            for name, one in shown[:_NAMED]
        ]
        said += [f"{len(shown) - _NAMED} more"] if len(shown) > _NAMED else []
        findings.say(f"A weight above zero is shown for {listed(said)}.")
    elif any(one.p is not None for one in estimates):
        findings.say("No single facet's weight is shown to be above zero.")
    else:
        note = significance.interval_columns(estimates[0], sample.units)["note"]
        findings.say(f"The facets' weights have no intervals: {note}.")


def _facets_by_genre(
    sample: Sample, weights: Mapping[str, WordWeights], estimates: list[Estimate]
) -> Iterator[Values]:
    count, each = len(sample.names), iter(estimates)
    sums = {facet: for_genres(weights[facet].by_pair.sum(axis=0), count) for facet in FACETS}
    for genre, name in enumerate(sample.names):
        for facet in FACETS:
            about = {"genre": name, "facet": facet, "coefficient_sum": sums[facet][genre]}
            yield about | _columns(sample, next(each))


def _facets_by_pair(
    sample: Sample, validation: CrossValidation, weights: Mapping[str, WordWeights], folds: int
) -> Iterator[Values]:
    each = iter(pair_weights(validation.contributions, sample.genres, sample.authors, folds))
    for pair, (first, second) in enumerate(zip(*pairs(len(sample.names)), strict=True)):
        one, other = sample.genres == first, sample.genres == second
        for facet, contributions in zip(FACETS, validation.contributions[:, :, pair], strict=True):
            yield {
                "pair": _pair_name(sample, first, second),
                "facet": facet,
                "coefficient_sum": weights[facet].by_pair[:, pair].sum(),
                "to_first": mean(contributions[one], sample.authors[one]).value,
                "to_second": -mean(contributions[other], sample.authors[other]).value,
            } | _columns(sample, next(each))


def _columns(sample: Sample, one: Estimate) -> Values:
    stars = "" if one.q is None else "*" * sum(one.q < level for level in _LEVELS)
    columns = significance.interval_columns(one, sample.units)
    return {"weight": one.value, "t": one.t} | columns | {"stars": stars}


def _heaviest(weights: Matrix, count: int) -> Codes:
    order = np.argsort(-weights, kind="stable")[:count]
    return order[weights[order] > 0]


def _words_by_genre(
    sample: Sample, corpus: GenreCorpus, name: str, weights: WordWeights
) -> Iterator[_Word]:
    block = corpus.blocks[name]
    for genre, own in enumerate(for_genres(weights.by_pair, len(sample.names)).T):
        books, chosen = np.flatnonzero(sample.genres == genre), _heaviest(own, _DRAWN)
        uses = block.roots[books][:, weights.columns[chosen]].toarray().T
        for rank, (place, use) in enumerate(zip(chosen, uses, strict=True)):
            lemma = block.words[weights.columns[place]]
            yield _Word(genre, name, rank, lemma, own[place], books[_heaviest(use, len(use))])


def _about(sample: Sample, word: _Word) -> Values:
    return {"genre": sample.names[word.genre], "facet": word.block, "word": word.lemma}


def _row(sample: Sample, word: _Word) -> Values:
    users = {"books": len(word.users), "authors": len(set(sample.authors[word.users]))}
    return _about(sample, word) | {"weight": word.weight} | users


def _draw(sample: Sample, found: list[_Word], model: str, findings: Findings) -> None:
    heaviest = sorted(found, key=lambda word: -word.weight)
    rows = [
        {"rank": rank} | _row(sample, word)
        for genre in range(len(sample.names))
        for rank, word in enumerate([one for one in heaviest if one.genre == genre][:_DRAWN], 1)
    ]
    caption = f"The {model} words that speak most for each class. {_FITTED}"
    caption += f" {FACET_KEY}" if model == "facet" else ""
    if (sheet := findings.table(f"{model}_words", caption, rows)).rows:
        facets = [name for name in BLOCKS if name in sheet.distinct("facet")]
        chart = plots.ranking(sheet, "weight", "word", "facet", facets, panel="genre")
        findings.chart(sheet.name, caption, chart)


def _words_by_pair(
    sample: Sample, corpus: GenreCorpus, weights: Mapping[str, WordWeights]
) -> Iterator[Values]:
    for pair, (first, second) in enumerate(zip(*pairs(len(sample.names)), strict=True)):
        for name in BLOCKS:
            columns, own = weights[name].columns, weights[name].by_pair[:, pair]
            for genre, towards in ((first, own), (second, -own)):
                for place in _heaviest(towards, _LISTED):
                    yield {
                        "pair": _pair_name(sample, first, second),
                        "facet": name,
                        "speaks_for": sample.names[genre],
                        "word": corpus.blocks[name].words[columns[place]],
                        "weight": towards[place],
                    }


def _passages(sample: Sample, found: list[_Word], progress: Progress) -> list[Values]:
    wanted: dict[int, list[int]] = defaultdict(list)
    for place, word in enumerate(found):
        firsts = np.unique(sample.authors[word.users], return_index=True)[1]
        for book in word.users[np.sort(firsts)[:_PASSAGES]]:
            wanted[book].append(place)
    rows: dict[int, list[Values]] = defaultdict(list)
    for done, (book, places) in enumerate(wanted.items()):
        progress(done / len(wanted))
        words, blocks = read_book(sample.books[book])
        for place in places:
            word = found[place]
            if passage := _passage(words, blocks[word.block], word.lemma):
                about = _about(sample, word) | {"book": sample.books[book].slug}
                rows[place].append(about | passage)
    return [row for place in sorted(rows) for row in rows[place]]


def _passage(words: Words, among: Occurrences, lemma: str) -> Values | None:
    """The middle use, as the first is often in a heading. None if a label has just removed it."""
    code = words.lemmas.index(lemma) if lemma in words.lemmas else -1
    if not len(uses := among[words.lemma_ids[among] == code]):
        return None
    word = int(uses[len(uses) // 2])
    near = np.arange(max(0, word - _CONTEXT), min(len(words), word + _CONTEXT + 1))
    first, last = near[words.paragraphs[near] == words.paragraphs[word]][[0, -1]]
    start, end = words.span(word, word)
    text = one_line(readable(words.text[slice(*words.span(first, last))]))
    return {"passage": text, "start_char": start, "end_char": end}

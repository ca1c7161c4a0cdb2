"""Speaker accuracy inside a tale: a first-person novel against the same novel told by a guest."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis.corpora import pdnc
from analysis.corpora.splits import Corpus, encode_novel, read_novel
from analysis.document.characters import Constraints
from analysis.document.spans import Span, paragraphs
from analysis.evaluation.counts import Metrics
from analysis.evaluation.quotations import with_curly_single_marks
from analysis.evaluation.speakers import score_speakers
from analysis.learning.weights import Models
from analysis.readers.files import read_book, read_path

# PDNC's novels whose narrator takes part in the conversations.
_FIRST_PERSON = ("TheGambler", "TheSignOfTheFour", "TheSunAlsoRises")
_OPENING = "The rain kept us all indoors. Our guest drew his chair to the fire, and began.\n\n"
_CLOSING = "”\n\nHe fell silent, and we went up to bed.\n"


def tale_metrics(corpus: Corpus, split: str, models: Models) -> Metrics:
    """Return for each first-person novel the accuracy of speakers as it is printed, and retold."""
    folders = (one for one in corpus.novel_folders(split) if one.name in _FIRST_PERSON)
    return {folder.name: _accuracies(folder, models) for folder in folders}


def retell(novel: pdnc.Novel, body: Span) -> pdnc.Novel:
    """Return the body as one quotation in a short frame, with its own speech in single marks."""
    text = with_curly_single_marks(novel.text)
    told = paragraphs(text, body)
    starts = np.array([paragraph.start for paragraph in told])
    pieces = (
        text[start:end] for start, end in zip(starts, [*starts[1:], told[-1].end], strict=True)
    )

    def moved(span: Span) -> Span:
        marks = starts.searchsorted([span.start, span.end - 1], "right")
        return Span(*(marks + span + len(_OPENING) - starts[0]).tolist())

    quotations = (
        replace(one, stretches=tuple(map(moved, one.stretches)))
        for one in novel.quotations
        if all(map(body.covers, one.stretches))
    )
    whole = _OPENING + "".join(f"“{piece}" for piece in pieces) + _CLOSING
    return pdnc.Novel(f"{novel.name}Retold", whole, tuple(quotations), novel.cast, depth=1)


def _accuracies(folder: Path, models: Models) -> Metrics:
    plain = read_novel(folder, models)
    gold = retell(plain.gold, read_path(folder / "novel_text.txt").body)
    retold = encode_novel(gold, read_book("retold.txt", gold.text.encode()), models)
    accuracies = {}
    for name, novel in (("plain", plain), ("retold", retold)):
        speakers = novel.attribute(Constraints(), models).speaker_names()
        accuracies[name] = float(score_speakers(novel.gold, novel.turns, speakers).right.mean())
    return accuracies

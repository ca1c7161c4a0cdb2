"""High and low concept, which paper 002 defines and leaves as future work."""

from collections.abc import Iterator

from analysis.structure import concept
from annotations.labelling.structure import concepts
from annotations.models import Label
from narrdb.emotion.concepts import Measured, measure
from narrdb.pipeline.vectors import read_vectors
from narrdb.studies import figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Kind, Parameters, Question, Values

_DRAWN = 12  # at each end


def answer(question: Question, findings: Findings) -> None:
    books, labels = question.books, concepts(question.books)
    found = measure(books, question.part(0, 0.5))
    is_high = {
        i: labels[book.pk] == concept.HIGH for i, book in enumerate(books) if book.pk in labels
    }
    scores = concept.scores(found.features, is_high)
    rows = [
        {"book": book.slug, "title": book.title, "score": score, "label": labels.get(book.pk)}
        | dict(zip(concept.FEATURES, raw, strict=True))
        for book, score, raw in zip(books, scores, found.raw, strict=True)
    ]
    rows.sort(key=lambda row: -row["score"])
    findings.note("This is exploratory: no public labels exist to test it on.")
    findings.table(
        "concepts", "From 1, high concept, to 0. No score uses its own book's label.", rows
    )
    ends = rows if len(rows) <= 2 * _DRAWN else rows[:_DRAWN] + rows[-_DRAWN:]
    sheet = findings.table("ends", "The books of the highest and the lowest concept.", ends)
    findings.chart("ends", sheet.caption, figures.bars(sheet, "score", "book"))
    weights = concept.weights(found.features, is_high)
    findings.table(
        "weights",
        f"Of each z-scored feature, after {len(is_high)} labels by curators.",
        (
            {"feature": a, "weight": b}
            for a, b in zip((*concept.FEATURES, "intercept"), weights, strict=True)
        ),
    )
    caption = "The opening passage that sets each premise most apart, and those that sum it up."
    findings.table("passages", caption, _passages(question, found))


def _passages(question: Question, found: Measured) -> Iterator[Values]:
    for place, (book, gist) in enumerate(zip(question.books, found.gists, strict=True)):
        question.part(0.5, 1)(place / len(question.books))
        opening = concept.opening(read_vectors(book.chunks.all()))
        premise = int((opening @ (gist.premise - found.usual[place])).argmax())
        for role, positions in (("premise", [premise]), ("summary", gist.summary)):
            for row in book.chunks.filter(position__in=positions).values(
                "start_char", "end_char", "text"
            ):
                yield {"book": book.slug, "role": role, **row}


KIND = Kind(
    "Concept (exploratory)",
    "From high concept, a striking premise that is quickly told, to low, a study of character.",
    """Novelty is how far the mean vector of a book's first quarter lies from the other books'.
    Compactness is how near three of its passages come to its whole mean. Action is its events for
    each mention of a person. The score is a logistic function of the three, z-scored among these
    books. They weigh alike until curators label books, on their Emotion tab.""",
    Parameters,
    answer,
    stages=("encode", "mentions"),
    label_kinds=(Label.Kind.CONCEPT,),
)

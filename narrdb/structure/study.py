"""The study of high and low concept, which Khan, Ahsan and Hameed leave as future work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.document.arrays import Doubles
from analysis.errors import UserError
from analysis.inference.estimates import FEWEST_AUTHORS
from analysis.structure import concept
from annotations.kinds.concept import concepts
from annotations.models import Book, Entity, Label
from narrdb.charts import plots
from narrdb.charts.layers import titles_of
from narrdb.pipeline.stage import Progress
from narrdb.pipeline.vectors import read_vectors
from narrdb.studies import significance
from narrdb.studies.kind import Findings, Question, StudyForm, StudyKind, Values
from narrdb.studies.wording import describe_significance, format_interval, format_number, too_few

_FEWEST = 3  # books, so that each has a rest to differ from
_DRAWN = 12  # at each end


@dataclass(frozen=True)
class ConceptFeatures:
    synopses: list[concept.Synopsis]
    usual: np.ndarray  # for each book, the mean premise of the rest
    raw: Doubles  # books x FEATURES
    features: Doubles  # the same, z-scored


def concept_features(
    books: Sequence[Book], progress: Progress = lambda share: None
) -> ConceptFeatures:
    """Measure each book's novelty, compactness and action, relative to the other books."""
    if len(books) < _FEWEST:
        raise UserError(f"A concept is relative to a corpus, which needs {_FEWEST} books or more.")
    synopses, action = [], []
    for done, book in enumerate(books):
        progress(done / len(books))
        synopses.append(concept.summarise(read_vectors(book.chunks.all())))
        action.append(
            book.events.count() / max(book.mentions.filter(type=Entity.Type.PER).count(), 1)
        )
    premises = np.array([one.premise for one in synopses])
    usual = concept.mean_of_others(premises)
    novelty = 1 - (premises * usual).sum(axis=1)
    raw = np.column_stack([novelty, [one.compactness for one in synopses], action])
    return ConceptFeatures(synopses, usual, raw, concept.standardised(raw))


def answer(question: Question, findings: Findings) -> None:
    books, labels = question.books, concepts(question.books)
    found = concept_features(books, question.part(0, 0.5))
    is_high = {
        i: labels[book.pk] == concept.HIGH for i, book in enumerate(books) if book.pk in labels
    }
    authors = question.units.codes(books)
    scores = concept.scores(found.features, is_high, authors)
    agreement = concept.agreement(scores, is_high, authors)
    is_shown = agreement is not None and agreement.beats_chance
    rows: list[Values] = [
        {"book": book.slug, "title": book.title, "score": score if is_shown else None}
        | {"label": labels.get(book.pk)}
        | dict(zip(concept.FEATURES, raw, strict=True))
        for book, score, raw in zip(books, scores, found.raw, strict=True)
    ]
    if is_shown:
        rows.sort(key=lambda row: -row["score"])
        _report_scores(rows, question, findings)
    else:
        _report_features(rows, question, findings)
    _report_agreement(agreement, is_high, question, findings)
    weights = concept.fitted(found.features, is_high).weights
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


def _report_scores(rows: list[Values], question: Question, findings: Findings) -> None:
    first, last = rows[0], rows[-1]
    findings.say(
        f"Of {question.units.describe(question.books)}, {first['title']} scores highest in concept "
        f"({first['score']:.2f}), and {last['title']} lowest ({last['score']:.2f})."
    )
    findings.say("The score is exploratory and relative: any set of books has a top and a bottom.")
    caption = f"From 1, high concept, to 0. No score uses its own {question.units.noun}'s labels."
    findings.table("concepts", caption, rows)
    ends = rows if len(rows) <= 2 * _DRAWN else rows[:_DRAWN] + rows[-_DRAWN:]
    titles = titles_of(question.books)
    ends = [row | {"name": titles[row["book"]]} for row in ends]
    sheet = findings.table("ends", "The books of the highest and the lowest concept.", ends)
    findings.chart(
        "ends",
        f"The books of the highest and the lowest concept, of {len(rows):,}. The score is "
        "exploratory, and relative to these books. The line parts high from low.",
        plots.bars(sheet, "score", "name", poles=("low concept", "high concept"), reference=0.5),
    )


def _report_features(rows: list[Values], question: Question, findings: Findings) -> None:
    findings.say(
        f"The three features of {question.units.describe(question.books)} are measured, but their "
        "scores are withheld until labels show that they tell high concept from low. A curator "
        "labels a book on its Emotion tab."
    )
    caption = "Each book's features. The score is empty because it is withheld."
    sheet = findings.table("concepts", caption, rows)
    findings.chart(
        "features",
        "The novelty and the action of each book. Neither is shown to measure its concept.",
        plots.scatter(sheet, "novelty", "action", titles=("Novelty", "Action"), label="title"),
    )


def _report_agreement(
    found: concept.LabelAgreement | None,
    is_high: dict[int, bool],
    question: Question,
    findings: Findings,
) -> None:
    units, labelled = question.units, [question.books[place] for place in is_high]
    if found is None:
        lacking = too_few(units.noun, FEWEST_AUTHORS, "with each label")
        findings.say(f"It is not shown to be better than chance: curators have labelled {lacking}.")
        return
    accuracy, gap = found.accuracy, found.gap
    row = {"balanced_accuracy": accuracy.value, "accuracy_low": accuracy.low}
    row |= {"accuracy_high": accuracy.high, "chance": 0.5, "difference": gap.value}
    findings.table(
        "agreement",
        "How often a score over 0.5 meets the label high, and one under it the label low; and the "
        "mean score of the books labelled high, less that of the low, with its interval.",
        [row | {"low": gap.low, "high": gap.high, "p": gap.p}],
    )
    findings.say(
        f"On the {units.describe(labelled)} that curators have labelled, its balanced accuracy is "
        f"{significance.format_accuracy(accuracy)}, where chance is 50%."
    )
    if gap.p is not None:
        findings.say(
            f"The scores of the high less those of the low are {format_number(gap.value)} "
            f"({format_interval(gap)}), which is {describe_significance(gap.p)}."
        )


def _passages(question: Question, found: ConceptFeatures) -> Iterator[Values]:
    for place, (book, synopsis) in enumerate(zip(question.books, found.synopses, strict=True)):
        question.part(0.5, 1)(place / len(question.books))
        opening = concept.opening(read_vectors(book.chunks.all()))
        premise = int((opening @ (synopsis.premise - found.usual[place])).argmax())
        for role, positions in (("premise", [premise]), ("summary", synopsis.summary)):
            for row in book.chunks.filter(position__in=positions).values(
                "start_char", "end_char", "text"
            ):
                yield {"book": book.slug, "role": role, **row}


KIND = StudyKind(
    "Premise or character (exploratory)",
    "From high concept, a striking premise that is quickly told, to low, a study of character.",
    """Novelty is how far the mean vector of a book's first quarter lies from the other books'.
    Compactness is how near three of its passages come to its whole mean. Action is its events for
    each mention of a person. The score is a logistic function of the three, z-scored among these
    books. They weigh alike until curators label books,
    after which a logistic regression learns the weights. A book is scored without the labels of its
    own {unit}. Agreement with the labels is the balanced accuracy, with Wilson's
    interval, and the two labels' scores are compared by the test of Welch (1947). Both are widened
    for the folds after Nadeau and Bengio (2003). The scores are withheld unless the accuracy's
    interval lies wholly above the 50% of chance.""",
    StudyForm,
    answer,
    version=3,
    corrections={
        2: "A book's score was learnt from the labels of its author's other books.",
        3: "Scores were given even where no labels showed them to be better than chance.",
    },
    stages=("encode", "mentions", "speakers"),
    label_kinds=(Label.Kind.CONCEPT,),
    whole_books_only="a concept is labelled for a whole book",
)

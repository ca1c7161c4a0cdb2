"""Report the classifiers' accuracy, confusion matrices, permutation test and predictions.

These are Tables 6 to 8 and Figures 2 and 3 of Mélanie-Becquet et al. (2024).
"""

from collections.abc import Iterator, Mapping

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from analysis.genre.doc2vec import DOC2VEC
from analysis.genre.features import ALL_FACETS, BASELINE, FACETS, MODELS, GenreCorpus, Matrix
from analysis.genre.svm import FinalModel
from analysis.genre.validation import CrossValidation
from analysis.inference.authors import Codes
from analysis.inference.cross_validation import Accuracy, accuracy, can_reject
from analysis.inference.estimates import FEWEST_AUTHORS
from annotations.models import Book
from narrdb.charts import plots
from narrdb.genre.sample import Sample
from narrdb.genre.weights import FACET_KEY
from narrdb.studies import significance
from narrdb.studies.kind import Findings, Values
from narrdb.studies.wording import counted, format_p, too_few

_FEW_AUTHORS = 10  # fewer can be parted into two classes in too few ways for a p of 0.01
_REPORT = ("precision", "recall", "f1", "support")


def report(
    sample: Sample,
    corpus: GenreCorpus,
    validation: CrossValidation,
    folds: Codes,
    shuffles: Codes,
    findings: Findings,
) -> None:
    """Add the tables, charts and sentences on how well each model classifies unseen books."""
    scores = {
        name: accuracy(sample.genres, validation.predicted(name), sample.authors, folds.max() + 1)
        for name in (*MODELS, *FACETS, DOC2VEC)
        if name in validation.margins
    }
    _report_accuracy(sample, validation, scores, findings)
    _report_confusion(sample, validation, findings)
    _say(sample, scores, _report_test(sample, corpus, validation, shuffles, findings), findings)
    findings.table(
        "predictions",
        f"Each book's class by models that never saw its {sample.units.noun}. The margin is its "
        "decision value against the strongest rival.",
        (
            _about(book)
            | {"fold": folds[place] + 1, "genre": sample.names[sample.genres[place]]}
            | _prediction(sample, validation.margins, place, "predicted")
            for place, book in enumerate(sample.books)
        ),
    )


def suggest(sample: Sample, finals: Mapping[str, FinalModel], findings: Findings) -> None:
    """Add the table that proposes a class for each book that has none."""
    margins = {model: final.margins for model, final in finals.items()}
    sheet = findings.table(
        "suggestions",
        "A class for each book that has none, surest first. Compare its margin with those in "
        "`predictions`. Where the author is known to the model, it may only have recognised them.",
        (
            _about(sample.unlabelled[place])
            | _prediction(sample, margins, place, "suggested")
            | {"author_known": sample.has_known_author[place]}
            for place in np.argsort(-margins[ALL_FACETS].max(axis=1), kind="stable")
        ),
    )
    if sheet.rows:
        findings.note("The table `suggestions` proposes a class for each book that has none.")


def _about(book: Book) -> Values:
    return {"book": book.slug, "title": book.title, "author": book.author}


def _prediction(sample: Sample, margins: Mapping[str, Matrix], place: int, column: str) -> Values:
    own = margins[ALL_FACETS][place]
    best, second = np.argsort(-own, kind="stable")[:2]
    return {
        column: sample.names[best],
        "margin": own[best],
        "runner_up": sample.names[second],
        "by_bag_of_words": sample.names[margins[BASELINE][place].argmax()],
    }


def _say(
    sample: Sample, scores: Mapping[str, Accuracy], tests: Mapping[str, Values], findings: Findings
) -> None:
    classes = len(sample.names)
    findings.say(
        f"In {classes} classes with {sample.units.describe(sample.books)}, a blind guess has a "
        f"balanced accuracy of {1 / classes:.0%}."
    )
    for model, name in ((ALL_FACETS, "The facets score"), (BASELINE, "The bag of words scores")):
        judged = "no permutation test was asked for"
        if tests:
            judged = significance.describe_accuracy_test(scores[model], tests[model])
        score = significance.format_accuracy(scores[model])
        findings.say(f"{name} {score} on unseen {sample.units.noun}s: {judged}.")
    if DOC2VEC in scores:
        findings.say(
            f"As Doc2Vec vectors, the facets score {significance.format_accuracy(scores[DOC2VEC])}."
        )


def _report_accuracy(
    sample: Sample, validation: CrossValidation, scores: Mapping[str, Accuracy], findings: Findings
) -> None:
    noun = sample.units.noun
    meaning = (
        f"Balanced accuracy is the mean recall of the classes, with each {noun} counting alike, "
        "and chance is what any blind guess scores on it."
    )
    sheet = findings.table(
        "accuracy",
        f"The models and each facet alone, on unseen {noun}s. {meaning}",
        (
            {
                "model": name,
                "reads": "one facet" if name in FACETS else name,
                "accuracy": (validation.predicted(name) == sample.genres).mean(),
                "balanced_accuracy": score.value,
                "low": score.low,
                "high": score.high,
                "chance": 1 / len(sample.names),
                "note": too_few(noun, FEWEST_AUTHORS, "in each class")
                if score.low is None
                else None,
            }
            for name, score in scores.items()
        ),
    )
    chart = plots.shares(
        sheet, "balanced_accuracy", "model", mark="chance", colour="reads", interval=("low", "high")
    )
    books = sample.units.describe(sample.books)
    caption = f"How often each model is right about unseen {noun}s, in {books}. {meaning}"
    findings.chart("accuracy", f"{caption} {FACET_KEY}", chart)


def _report_confusion(sample: Sample, validation: CrossValidation, findings: Findings) -> None:
    predicted = {model: validation.predicted(model) for model in MODELS}
    matrices = {model: confusion_matrix(sample.genres, own) for model, own in predicted.items()}
    findings.table(
        "report",
        "Each model's classification report.",
        (row for model, own in predicted.items() for row in _report_rows(sample, model, own)),
    )
    sheet = findings.table(
        "confusion",
        "Books by their class and the predicted one, and as a share of their class.",
        (
            {
                "model": model,
                "expected": sample.names[true],
                "predicted": sample.names[said],
                "books": books,
                "share": books / matrix[true].sum(),
            }
            for model, matrix in matrices.items()
            for (true, said), books in np.ndenumerate(matrix)
        ),
    )
    chart = plots.heatmap(
        sheet,
        "share",
        "expected",
        "predicted",
        label="books",
        titles=("Predicted", "Expected"),
        most=1,
        shading="Share of the expected class",
        panel="model",
    )
    caption = (
        f"Each model's confusion matrix, for {sample.units.describe(sample.books)}. A cell counts "
        f"books, each classed by a model that never saw its {sample.units.noun}."
    )
    findings.chart("confusion", caption, chart)


def _report_rows(sample: Sample, model: str, predicted: Codes) -> Iterator[Values]:
    scores = precision_recall_fscore_support(sample.genres, predicted, zero_division=0)
    for genre, name in enumerate(sample.names):
        yield {
            "model": model,
            "genre": name,
            **{column: one[genre] for column, one in zip(_REPORT, scores, strict=True)},
            "authors": len(set(sample.authors[sample.genres == genre])),
        }


def _report_test(
    sample: Sample,
    corpus: GenreCorpus,
    validation: CrossValidation,
    shuffles: Codes,
    findings: Findings,
) -> dict[str, Values]:
    """Return each model's permutation test as a row, or nothing without shuffles."""
    if not len(shuffles):
        return {}
    note = (
        "" if can_reject(sample.genres, shuffles) else significance.too_few_exchanges(sample.units)
    )
    tests = [validation.test(model, corpus, shuffles) for model in MODELS]
    nulls = dict(zip(MODELS, significance.permutation_columns(tests, note), strict=True))
    rows, draws, noun = [], [], sample.units.noun
    for (model, null), test in zip(nulls.items(), tests, strict=True):
        rows.append(
            {
                "model": model,
                "balanced_accuracy": test.observed,
                "shuffled_mean": test.chance,
                "shuffled_95": test.chance_high,
                "shuffles": len(test.null),
            }
            | {name: null[name] for name in ("p", "q", "note")}
        )
        name = model if note else f"{model}: {format_p(test.p)}"
        draws += [{"model": name, "observed": test.observed, "shuffled": one} for one in test.null]
    caption = f"Each model against itself, fitted anew after the {noun}s have exchanged classes."
    findings.table("permutation_test", caption, rows)
    sheet = findings.table("null", "The balanced accuracy after each shuffle.", draws)
    chart = plots.against_null(sheet, "shuffled", "observed", "Balanced accuracy", panel="model")
    findings.chart("null", f"{caption} The line is the true classes' score.", chart)
    if not note and (authors := len(set(sample.authors))) < _FEW_AUTHORS:
        findings.note(
            f"With only {counted(authors, noun)}, even a perfect model may have a large p."
        )
    return nulls

"""What the models make of each book: paper 003's Tables 6 to 8, and Figures 2 and 3."""

from collections.abc import Iterator, Mapping

import numpy as np

from analysis.genre.corpus import ALL_FACETS, MODELS
from analysis.genre.facets import BASELINE, FACETS
from analysis.genre.features import Matrix
from analysis.genre.final import Final
from analysis.genre.scores import balanced_accuracy, confusion, permutation_p, precision_recall_f1
from analysis.genre.validation import Validation
from analysis.inference.authors import Codes
from annotations.models import Book
from narrdb.studies import figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Values
from narrdb.studies.kinds.genre.sample import Sample

_FEW_AUTHORS = 10  # fewer can be parted into two classes in too few ways for a p of 0.01


def report(
    sample: Sample, validation: Validation, folds: Codes, shuffles: Codes, findings: Findings
) -> None:
    _report_accuracy(sample, validation, findings)
    _report_confusion(sample, validation, findings)
    _report_test(sample, validation, shuffles, findings)
    findings.table(
        "predictions",
        "Each book's class by models that saw nothing by its author. The margin is its decision "
        "value against the strongest rival.",
        (
            _about(book)
            | {"fold": folds[place] + 1, "genre": sample.names[sample.genres[place]]}
            | _verdict(sample, validation.margins, place, "predicted")
            for place, book in enumerate(sample.books)
        ),
    )


def suggest(sample: Sample, finals: Mapping[str, Final], findings: Findings) -> None:
    margins = {model: final.margins for model, final in finals.items()}
    sheet = findings.table(
        "suggestions",
        "A class for each book that has none, surest first. Compare its margin with those in "
        "`predictions`. Where the author is known to the model, it may only have recognised them.",
        (
            _about(sample.unlabelled[place])
            | _verdict(sample, margins, place, "suggested")
            | {"author_known": sample.has_known_author[place]}
            for place in np.argsort(-margins[ALL_FACETS].max(axis=1), kind="stable")
        ),
    )
    if sheet.rows:
        findings.note("The table `suggestions` proposes a class for each book that has none.")


def _about(book: Book) -> Values:
    return {"book": book.slug, "title": book.title, "author": book.author}


def _verdict(sample: Sample, margins: Mapping[str, Matrix], place: int, column: str) -> Values:
    own = margins[ALL_FACETS][place]
    best, second = np.argsort(-own, kind="stable")[:2]
    return {
        column: sample.names[best],
        "margin": own[best],
        "runner_up": sample.names[second],
        "by_bag_of_words": sample.names[margins[BASELINE][place].argmax()],
    }


def _report_accuracy(sample: Sample, validation: Validation, findings: Findings) -> None:
    sheet = findings.table(
        "accuracy",
        "The two models and each facet alone, on unseen authors. Balanced accuracy is the mean "
        "recall of the classes, and chance is what any blind guess scores on it.",
        (
            {
                "model": name,
                "reads": name if name in MODELS else "one facet",
                "accuracy": (validation.predicted(name) == sample.genres).mean(),
                "balanced_accuracy": balanced_accuracy(sample.genres, validation.predicted(name)),
                "chance": 1 / len(sample.names),
            }
            for name in (*MODELS, *FACETS)
        ),
    )
    chart = figures.shares(sheet, "balanced_accuracy", "model", mark="chance", colour="reads")
    caption = "How often each model is right about unseen authors, with each class counting alike."
    findings.chart("accuracy", caption, chart)


def _report_confusion(sample: Sample, validation: Validation, findings: Findings) -> None:
    matrices = {
        model: confusion(sample.genres, validation.predicted(model), len(sample.names))
        for model in MODELS
    }
    findings.table(
        "report",
        "Each model's classification report.",
        (row for model, matrix in matrices.items() for row in _report_rows(sample, model, matrix)),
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
    chart = figures.heatmap(
        sheet,
        "share",
        "expected",
        "predicted",
        label="books",
        titles=("Predicted", "Expected"),
        most=1,
        panel="model",
    )
    findings.chart("confusion", "Each model's confusion matrix, in books.", chart)


def _report_rows(sample: Sample, model: str, matrix: Codes) -> Iterator[Values]:
    precision, recall, f1 = precision_recall_f1(matrix)
    for genre, name in enumerate(sample.names):
        yield {
            "model": model,
            "genre": name,
            "precision": precision[genre],
            "recall": recall[genre],
            "f1": f1[genre],
            "support": matrix[genre].sum(),
            "authors": len(set(sample.authors[sample.genres == genre])),
        }


def _report_test(
    sample: Sample, validation: Validation, shuffles: Codes, findings: Findings
) -> None:
    if not len(shuffles):
        return
    tests, draws = [], []
    for model in MODELS:
        observed = balanced_accuracy(sample.genres, validation.predicted(model))
        null = np.array(list(map(balanced_accuracy, shuffles, validation.shuffled[model])))
        p = permutation_p(observed, null)
        tests.append(
            {
                "model": model,
                "balanced_accuracy": observed,
                "shuffled_mean": null.mean(),
                "shuffled_95": np.quantile(null, 0.95),
                "shuffles": len(null),
                "p": p,
            }
        )
        about = {"model": f"{model}: p = {p:.2g}", "observed": observed}
        draws += [about | {"shuffled": score} for score in null]
    caption = "Each model against itself, fitted anew after the authors have exchanged classes."
    findings.table("permutation_test", caption, tests)
    sheet = findings.table("null", "The balanced accuracy after each shuffle.", draws)
    chart = figures.against_null(sheet, "shuffled", "observed", "Balanced accuracy", panel="model")
    findings.chart("null", f"{caption} The line is the true classes' score.", chart)
    if (authors := len(set(sample.authors))) < _FEW_AUTHORS:
        findings.note(f"With only {authors} authors, even a perfect model may have a large p.")

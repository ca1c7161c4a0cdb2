"""Score structure and concept on model-labelled sets, which name books by Gutenberg's numbers.

The segments were drawn at random from eight eventful novels, half of them from the last fifth.
Both sets were labelled before anything was measured, and nothing is tuned on them.
"""

import csv
from collections import Counter
from importlib.resources import files

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.structure import concept
from analysis.structure.segments import classify, prototypes
from annotations.models import Book
from narrdb.pipeline.segments import vectors_of
from narrdb.structure.stage import example_vectors
from narrdb.structure.study import concept_features


def structure_metrics() -> dict[str, object]:
    """Return the accuracy and macro F1 of the segments' categories, beside a baseline."""
    rows = _labelled("segments.tsv", "encode")
    books, true = np.array([book.pk for book, _ in rows]), [row["category"] for _, row in rows]
    spans = [Span(int(row["start_char"]), int(row["end_char"])) for _, row in rows]
    vectors = np.concatenate(
        [vectors_of(book, [span]) for book, span in zip(books, spans, strict=True)]
    )
    examples = example_vectors(rows[0][0].language)

    def predictions(*, with_labels: bool) -> list[str]:
        found = []
        for place, book in enumerate(books):
            others = [(true[i], vectors[i]) for i in np.flatnonzero(books != book)]
            learned = prototypes(examples, others if with_labels else ())
            found.append(classify(vectors[[place]], list(examples), learned)[0][0])
        return found

    tried = {
        "commonest_category": [Counter(true).most_common(1)[0][0]] * len(true),
        "from_examples": predictions(with_labels=False),
        "with_other_books_labels": predictions(with_labels=True),
    }
    return {"segments": len(true)} | {
        name: {
            "accuracy": accuracy_score(true, own),
            "macro_f1": f1_score(true, own, average="macro"),
        }
        for name, own in tried.items()
    }


def concept_metrics() -> dict[str, object]:
    """Return the accuracy and AUC of the books' concepts, beside a baseline."""
    rows = _labelled("concepts.tsv", "mentions")
    features = concept_features([book for book, _ in rows]).features
    true = [row["concept"] == concept.HIGH for _, row in rows]
    tried = {
        "constant": np.zeros(len(true)),
        "without_labels": concept.scores(features, {}),
        "with_other_books_labels": concept.scores(features, dict(enumerate(true))),
    }
    return {"books": len(true)} | {
        name: {"accuracy": accuracy_score(true, own > 0.5), "auc": roc_auc_score(true, own)}
        for name, own in tried.items()
    }


def _labelled(name: str, stage: str) -> list[tuple[Book, dict[str, str]]]:
    lines = (files("analysis.structure") / name).read_text("utf-8").splitlines()
    rows = [(int(row["gutenberg_id"]), row) for row in csv.DictReader(lines, delimiter="\t")]
    numbers = {number for number, _ in rows}
    stored = Book.objects.filter(gutenberg_id__in=numbers, runs__stage=stage, runs__results__gt=0)
    books = {book.gutenberg_id: book for book in stored}
    if missing := sorted(numbers - books.keys()):
        wanted = ", ".join(map(str, missing))
        raise UserError(f"Ingest LitBank's novels with these Gutenberg numbers first: {wanted}.")
    return [(books[number], row) for number, row in rows]

"""The rows of the mentions that the encoder pass found, with the words attached to them.

Updating a row leaves a dead copy of it in the table and in each index, and most mentions come to
mean somebody. So a book's first rows are written by `speakers`, which knows whom they mean. The
stage `mentions` brings them up to date from then on.
"""

from typing import Any

from analysis.characters.attributes import attributes
from analysis.document.characters import DECIMALS
from analysis.document.evidence import Evidence
from analysis.document.mentions import FORMS, TYPES
from analysis.document.spans import Span
from annotations import bulk
from annotations.models import Book, Mention
from annotations.models.attached_words import packed

MentionRows = dict[Span, dict[str, Any]]


def has_mention_rows(book: Book) -> bool:
    """Whether any row is the model's. A label may add one of its own before the first analysis."""
    return Mention.with_removed.filter(book=book, confidence__isnull=False).exists()


def mention_rows(book: Book, evidence: Evidence) -> MentionRows:
    """Return the columns that follow from the evidence alone."""
    from analysis.pipeline import find_mentions

    words, mentions = evidence.words, find_mentions(evidence)
    attached = {
        mention: packed(
            (role, words.lemma(word), *words.span(word, word), is_negated)
            for role, word, is_negated in found
        )
        for mention, found in attributes(words, mentions).items()
    }
    return {
        span: {
            "book_id": book.pk,
            "start_char": span.start,
            "end_char": span.end,
            "text": book.words_in(span),
            "model_type": TYPES[mentions.types[mention]],
            "form": FORMS[mentions.forms[mention]],
            "confidence": round(float(mentions.confidences[mention]), DECIMALS),
            "attributes": attached.get(mention),
        }
        for mention, span in enumerate(mentions.spans(words))
    }


def store_mention_rows(book: Book, rows: MentionRows) -> None:
    """Replace the book's rows. Unchanged spans keep their ids. Call `apply_mentions` afterwards."""
    stored = Mention.with_removed.filter(book=book).values_list("start_char", "end_char", "pk")
    ids = {Span(start, end): pk for start, end, pk in stored}
    kept, added = [], []
    for span, row in sorted(rows.items()):
        if pk := ids.pop(span, None):
            kept.append({"id": pk, **row})
        else:
            added.append({**row, "type": row["model_type"]})
    Mention.with_removed.filter(pk__in=ids.values()).delete()
    bulk.update(Mention, kept)
    bulk.insert(Mention, added)

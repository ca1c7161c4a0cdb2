"""Store the events that the encoder pass found, and bring the rows of its mentions up to date."""

from dataclasses import dataclass
from typing import Any

from annotations import bulk
from annotations.in_force.mentions import apply_mentions
from annotations.models import Book, Event
from narrdb.pipeline.memory import remembered_evidence
from narrdb.pipeline.stage import Progress, Stage
from narrdb.quotations.mention_rows import (
    MentionRows,
    has_mention_rows,
    mention_rows,
    store_mention_rows,
)


@dataclass(frozen=True)
class Tagged:
    mentions: MentionRows | None  # None where `speakers` will write the first rows
    events: list[dict[str, Any]]


class MentionsStage(Stage[Tagged]):
    name = "mentions"
    version = 2
    after = ("encode",)

    def compute(self, book: Book, progress: Progress) -> Tagged:
        evidence = remembered_evidence(book)
        words = evidence.words
        events = [
            {
                "book_id": book.pk,
                "start_char": span.start,
                "end_char": span.end,
                "text": book.words_in(span),
                "lemma": words.lemma(word),
            }
            for word in evidence.events.tolist()
            for span in [words.span(word, word)]
        ]
        return Tagged(mention_rows(book, evidence) if has_mention_rows(book) else None, events)

    def store(self, book: Book, result: Tagged) -> None:
        if result.mentions is not None:
            store_mention_rows(book, result.mentions)
            apply_mentions(book)
        book.events.all().delete()
        bulk.insert(Event, result.events)

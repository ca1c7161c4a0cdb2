"""The stage that stores the narration between the quotations."""

from typing import Any

from analysis.document.passages import narrated_spans
from analysis.document.spans import Span
from annotations import bulk
from annotations.models import Answer, Book, NarratedPassage
from narrdb.pipeline.memory import remembered
from narrdb.pipeline.stage import Progress, Stage

STAGE = "passages"

Records = dict[tuple[int, int, str], dict[str, Any]]


class PassagesStage(Stage[Records]):
    name = STAGE
    version = 1
    after = ("speakers",)

    def compute(self, book: Book, progress: Progress) -> Records:
        spoken = book.quotations.exclude(turn__answer=Answer.NOT_SPEECH)
        speech = list(map(Span._make, spoken.values_list("start_char", "end_char")))
        cuts = [
            start
            for rows in (book.narrations, book.sections)
            for start in rows.values_list("start_char", flat=True)
        ]
        return remembered(book, STAGE, (speech, cuts), lambda: _records(book, speech, cuts))

    def store(self, book: Book, result: Records) -> None:
        """Most reruns change no row."""
        rows = book.narrated.values_list("pk", "start_char", "end_char", "text")
        stored = {(start, end, text): pk for pk, start, end, text in rows}
        if gone := [pk for key, pk in stored.items() if key not in result]:
            book.narrated.filter(pk__in=gone).delete()
        bulk.insert(NarratedPassage, [one for key, one in result.items() if key not in stored])


def _records(book: Book, speech: list[Span], cuts: list[int]) -> Records:
    return {
        (*span, text): {"book_id": book.pk, "start_char": span.start, "end_char": span.end}
        | {"text": text, "words": len(text.split())}
        for span in narrated_spans(book.masked, book.body, speech, cuts)
        for text in [book.words_in(span)]
    }

"""What the studies of emotion share: their lexicon, and the arcs of each book's voices."""

from collections.abc import Iterator, Sequence
from typing import Any

from analysis.emotion.dynamics import WINDOW
from analysis.emotion.lexicons import DIMENSIONS
from analysis.errors import UserError
from annotations.models import Book
from narrdb import fields
from narrdb.emotion.lexicons import Scorer, scorers
from narrdb.emotion.reading import Reading
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Parameters, Question, Values

METHOD = """A voice's arc is the mean score, by {lexicon}, in a window of {window} tokens that moves
    by one. Of a word list, only entries of at most 0.33 or at least 0.67 count."""


def lexicon_field(**options: Any) -> fields.Choice:
    field = fields.Choice((), initial=lambda: next(iter(scorers())), **options)
    field.choices = lambda: [(name, name) for name in scorers()]
    return field


def window_field() -> Any:
    return fields.whole(WINDOW, 10, 20_000, "In tokens. A voice needs at least as many.")


class ByLexicon(Parameters):
    lexicon = lexicon_field(help_text="Only contextual and your own have arousal and dominance.")


class OfVoices(ByLexicon):
    dimensions = fields.Choices(
        choices=[(name, name) for name in DIMENSIONS],
        required=False,
        help_text="With none, all that the lexicon has.",
    )
    window = window_field()

    def clean_dimensions(self) -> list[str]:
        if not (scorer := scorers().get(self.cleaned_data.get("lexicon", ""))):
            return []
        return [
            checked_dimension(scorer, one)
            for one in self.cleaned_data["dimensions"] or scorer.dimensions
        ]


def checked_dimension(scorer: Scorer, dimension: str) -> str:
    with fields.as_invalid():
        scorer.place_of(dimension)
    return dimension


def lexicon_read(books: Sequence[Book], values: Values) -> Values:
    scorer = scorers().get(values["lexicon"])
    return {"the lexicon": scorer and scorer.digest}


def readings(question: Question, findings: Findings) -> Iterator[tuple[Reading, Scorer]]:
    name = question["lexicon"]
    usable = {code: scorers(code).get(name) for code in {book.language for book in question.books}}
    if not any(usable.values()):
        raise UserError(f"There is no lexicon {name} for the language of these books.")
    others = [book for book in question.books if not usable[book.language]]
    findings.left_out(f"as not in the language of {name}", others)
    for number, book in enumerate(question.books):
        question.progress(0.9 * number / len(question.books))
        if scorer := usable[book.language]:
            yield Reading(book), scorer


def note_coverage(findings: Findings, lexicon: str, shares: dict[str, list[float]]) -> None:
    said = ", ".join(f"{sum(own) / len(own):.1%} for {name}" for name, own in shares.items() if own)
    findings.note(f"Of the average book's words, {lexicon} scores {said}.")

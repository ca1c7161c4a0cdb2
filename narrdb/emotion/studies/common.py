"""What the studies of emotion share: parameters, scored books, and the wording of estimates."""

from collections.abc import Iterator, Mapping, Sequence

from django.core.exceptions import ValidationError

from analysis.document.turns import SPEECH
from analysis.emotion.lexicons import DIMENSIONS
from analysis.errors import UserError
from analysis.inference.estimates import FEWEST_AUTHORS, Estimate
from annotations.languages import language_name
from annotations.models import Book
from narrdb.emotion.forms import window_field
from narrdb.emotion.scoring import ScoredBook, Scorer, every_scorer, scorers
from narrdb.quotations.kinds import dialogue_field
from narrdb.studies.kind import Findings, Question, StudyForm, Values
from narrdb.studies.wording import format_interval, format_number, listed, too_few
from narrdb.web import forms

METHOD = """Following Vishnubhotla et al. (2024), a voice's arc is the mean score, by {lexicon}, in
    a window of {window} tokens that moves by one. Of a word list, only entries of at most 0.33 or
    at least 0.67 count."""
ALIKE = ("opposed", "alike")  # the poles of a correlation


def _lexicon_choices() -> list[tuple[str, str]]:
    names = dict.fromkeys(scorer.name for scorer in every_scorer())
    return [("", "The library’s default"), *((name, name) for name in names)]


class ByLexicon(StudyForm):
    lexicon = forms.Choice(
        (), required=False, help_text="Only contextual and your own have arousal and dominance."
    )
    lexicon.choices = _lexicon_choices

    def clean_lexicon(self) -> str:
        if not (language := self.cleaned_data.get("language")):
            return ""
        known = scorers(language)
        if (name := self.cleaned_data["lexicon"] or next(iter(known))) not in known:
            raise ValidationError(
                f"{name} does not score {language_name(language)} books; "
                f"choose from {', '.join(known)}."
            )
        return str(name)

    @property
    def scorer(self) -> Scorer | None:
        """Once the lexicon has been cleaned, and is valid."""
        return _scorer(self.cleaned_data) if self.cleaned_data.get("lexicon") else None


class OfVoices(ByLexicon):
    dimensions = forms.Choices(
        choices=[(name, name) for name in DIMENSIONS],
        required=False,
        help_text="With none, all that the lexicon has.",
    )
    window = window_field()
    dialogue = dialogue_field()

    def clean_dimensions(self) -> list[str]:
        if not (scorer := self.scorer):
            return []
        return [
            checked_dimension(scorer, one)
            for one in self.cleaned_data["dimensions"] or scorer.dimensions
        ]


def checked_dimension(scorer: Scorer, dimension: str) -> str:
    """Return the dimension, or raise `ValidationError` if the scorer lacks it."""
    with forms.as_invalid():
        scorer.place_of(dimension)
    return dimension


def lexicon_read(books: Sequence[Book], values: Values) -> Values:
    """Return the digest of the study's lexicon, so that replacing it makes the study stale."""
    scorer = _scorer(values)
    return {"the lexicon": scorer and scorer.digest}


def scored_books(question: Question) -> Iterator[tuple[ScoredBook, Scorer]]:
    """Yield each of the study's books with its scorer, and report progress."""
    if not (scorer := _scorer(question.values)):
        raise UserError(f"The lexicon {question['lexicon']} has been removed.")
    for done, book in enumerate(question.books):
        question.progress(0.9 * done / len(question.books))
        yield ScoredBook(book, question.values.get("dialogue", SPEECH)), scorer


def note_coverage(findings: Findings, lexicon: str, shares: dict[str, list[float]]) -> None:
    """Note what share of the average book's words the lexicon scores, on each dimension."""
    said = ", ".join(f"{sum(own) / len(own):.1%} for {name}" for name, own in shares.items() if own)
    findings.note(f"Of the average book's words, {lexicon} scores {said}.")


def bounds(estimate: Estimate, noun: str) -> Values:
    """Return the columns of an estimate's interval, and of why it has none."""
    ends = {"low": estimate.low, "high": estimate.high}
    return ends | {"authors": sum(estimate.authors), "note": _withheld(estimate, noun)}


def with_test(estimate: Estimate, noun: str, column: str = "difference") -> Values:
    """Return the columns of an estimate and its test."""
    ends = {"low": estimate.low, "high": estimate.high, "p": estimate.p, "q": estimate.q}
    return {column: estimate.value} | ends | bounds(estimate, noun)


def sentence(subject: str, by_dimension: Mapping[str, Estimate], noun: str) -> str:
    """Say what `subject` is on each dimension, and on which it is more than chance."""
    known = {name: one for name, one in by_dimension.items() if one.error}
    parts = [
        f"{format_number(one.value)} for {name}"
        + (f" ({format_interval(one)})" if one.error else "")
        for name, one in by_dimension.items()
        if min(one.authors)
    ]
    shown = [name for name, one in known.items() if one.is_shown]
    if not known:
        reason = _withheld(next(iter(by_dimension.values())), noun)
        return f"{subject} is {listed(parts)}, with {reason}."
    if not shown:
        significance = "not shown to be more than chance"
    else:
        significance = "more than chance"
        significance += f" for {listed(shown)}, and otherwise not shown" * (len(shown) < len(parts))
    return f"{subject} is {listed(parts)}: this is {significance}."


def _scorer(values: Values) -> Scorer | None:
    return scorers(values["language"]).get(values["lexicon"])


def _withheld(estimate: Estimate, noun: str) -> str | None:
    if estimate.error:
        return None
    if min(estimate.authors) >= FEWEST_AUTHORS:
        return f"no spread among the {noun}s to test it by"
    return too_few(noun, FEWEST_AUTHORS, "of each gender" if len(estimate.authors) > 1 else "")

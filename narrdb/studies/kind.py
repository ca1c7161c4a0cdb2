"""What a kind of study consists of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from annotations.models import Book, Label
from narrdb.pipeline.stage import Progress
from narrdb.studies.choosing import chosen_books, main_language
from narrdb.studies.findings import Findings
from narrdb.studies.units import Units
from narrdb.web import forms

Values = dict[str, Any]

CAST_AND_SPEECH = (Label.Kind.SPEAKER, Label.Kind.QUOTATION, Label.Kind.MENTION, *Label.ON_THE_CAST)


class Parameters(forms.Form):
    """A kind's form. Its cleaned values are stored, so they must be JSON."""

    collections = forms.Choices(
        choices=forms.collection_choices, required=False, help_text="With none, all books."
    )
    books = forms.Items(required=False, help_text="Further books, by slug, parted by commas.")

    language = forms.LanguageCode(
        blank="That of most of them", help_text="Books in other languages are left out."
    )

    def clean_language(self) -> str:
        """Each language has its own encoder, axes and lexicons, so their scores do not mix."""
        given = self.cleaned_data
        if given["language"]:
            return str(given["language"])
        compared = given.get("book", "")
        books = chosen_books(
            given.get("collections", ()), given.get("books", ()), compared=compared
        )
        return main_language(books, compared)

    def clean_books(self) -> list[str]:
        return list(map(forms.book_slug, self.cleaned_data["books"]))


class InAnyLanguage(Parameters):
    """For a kind that compares no words, vectors or scores between books."""

    language = forms.LanguageCode(blank="Any", help_text="Books in other languages are left out.")

    def clean_language(self) -> str:
        return str(self.cleaned_data["language"])


@dataclass(frozen=True)
class Question:
    books: list[Book]  # by slug
    collections: list[str]
    values: Values
    progress: Progress = lambda share: None

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self["seed"])

    @cached_property
    def units(self) -> Units:
        return Units.of(self.books, compares_authors=self.values.get("group_by") == "author")

    def part(self, start: float, end: float) -> Progress:
        """For a step that takes this part of the whole time."""
        return lambda share: self.progress(start + (end - start) * share)


@dataclass(frozen=True)
class Kind:
    title: str
    summary: str
    method: str | Callable[[Values], str]
    """The kind's own part of the methods paragraph. It is formatted with the values and `unit`."""
    form: type[Parameters]
    answer: Callable[[Question, Findings], None]
    # Raise it when the kind gives other results for the same inputs.
    version: int = 1
    corrections: Mapping[int, str] = field(default_factory=dict)
    """By the version that corrected it, what was wrong with the studies before, as sentences."""
    tests_authors: bool = True
    """False if it draws no inference across books, so that its method need name no unit."""
    stages: tuple[str, ...] = ("encode",)
    label_kinds: tuple[str, ...] = ()
    reads: Callable[[Sequence[Book], Values], Values] = field(default=lambda books, values: {})
    """Whatever else the result depends on, by a name that completes "... changed"."""

    def with_defaults(self, values: Values) -> Values:
        """A study that was queued before an upgrade lacks the parameters that came with it."""
        known = self.form.base_fields
        return {n: one.initial for n, one in known.items() if one.initial is not None} | values

    def account(self, values: Values, unit: str = "author") -> str:
        method = self.method if isinstance(self.method, str) else self.method(values)
        return " ".join(method.format_map(values | {"unit": unit}).split())

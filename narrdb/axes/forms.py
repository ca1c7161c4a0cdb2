"""The form for an axis, which the page, the API and the command all fill in."""

import re
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.forms import IntegerField

from analysis.axes.projection import MOST_CONTEXTS
from analysis.document.language import Pole, Seeds
from analysis.document.names import distinct, fold, slug_of
from annotations.languages import chosen_language, usual_language
from annotations.models import Axis, AxisBuild
from narrdb.axes.building import from_contexts, from_words
from narrdb.web import forms

_MOST_WORDS = 50  # for a pole: at 10,000 contexts each, an axis then takes a quarter of an hour
_LONGEST = 50  # characters of a name, a label or a seed
_TAKEN = {"new"}  # as addresses


class Sampling(forms.Form):
    collection = forms.CollectionName(
        required=False, label="Sample from", help_text="The collection whose usage counts."
    )
    contexts = IntegerField(
        initial=MOST_CONTEXTS,
        min_value=1,
        max_value=MOST_CONTEXTS,
        help_text="The most for each word.",
    )
    seed = forms.seed()


class AxisForm(Sampling):
    name = forms.Line(max_length=_LONGEST, help_text="An existing name adds a version.")
    language = forms.LanguageCode(
        initial=usual_language, help_text="Of the words, and of the books that are scored."
    )
    positive = forms.Items(
        label="Words for a high score", help_text="Words or phrases, parted by commas."
    )
    negative = forms.Items(label="Words for a low score", help_text="The opposite pole.")
    positive_label = forms.Line(
        label="Name of the high pole", max_length=_LONGEST, required=False, help_text="Optional."
    )
    negative_label = forms.Line(
        label="Name of the low pole", max_length=_LONGEST, required=False, help_text="Optional."
    )
    construction = forms.Choice(
        Axis.Construction.choices,
        initial=Axis.Construction.WORDS,
        label="Built from",
        help_text="Contexts follow your books' usage, and take minutes.",
    )
    field_order = [
        *("name", "language", "positive", "negative", "positive_label", "negative_label"),
        "construction",
    ]

    def clean_name(self) -> str:
        name = slug_of(self.cleaned_data["name"])[:_LONGEST]
        if not name or name in _TAKEN:
            raise ValidationError("Choose another name, with Latin letters or digits.")
        return name

    def clean_positive(self) -> list[str]:
        return _words(self.cleaned_data["positive"])

    def clean_negative(self) -> list[str]:
        return _words(self.cleaned_data["negative"])

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        negative = set(map(fold, given.get("negative", ())))
        if both := [word for word in given.get("positive", ()) if fold(word) in negative]:
            raise ValidationError(f"“{both[0]}” is in both poles; keep it in one.")
        return given


def define_axis(given: dict[str, Any], *, user: User | None = None) -> Axis | AxisBuild:
    """Build the axis, or queue its build, from the cleaned values of an `AxisForm`."""
    poles = (
        Pole(given[f"{side}_label"] or given[side][0], tuple(given[side]))
        for side in ("positive", "negative")
    )
    seeds, language = Seeds(given["name"], *poles), chosen_language(given["language"])
    if given["construction"] == Axis.Construction.WORDS:
        return from_words(seeds, language, user=user)
    sampling = {name: given[name] for name in Sampling.base_fields}
    return from_contexts(seeds, language, **sampling, user=user)


def as_given(axis: Axis) -> dict[str, Any]:
    """Return the form's values for another version of the same axis."""
    return {
        "name": axis.name,
        "language": axis.language,
        "positive": axis.positive_words,
        "negative": axis.negative_words,
        "positive_label": axis.positive_label,
        "negative_label": axis.negative_label,
    }


def _words(items: list[str]) -> list[str]:
    if len(words := distinct(items)) > _MOST_WORDS:
        raise ValidationError(f"A pole has at most {_MOST_WORDS} words.")
    for word in words:
        if len(word) > _LONGEST or not re.match(r"[^\W_]", word):
            raise ValidationError(
                f"“{word[:_LONGEST]}” is no seed: each starts with a letter or digit, has at most "
                f"{_LONGEST} characters, and is parted from the next by a comma."
            )
    return words

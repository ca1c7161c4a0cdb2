"""The forms for a lexicon and a category, which the page and the API both fill in."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from analysis.languages import DEFAULT
from annotations.actions.lexicons import add_lexicon
from annotations.languages import usual_language
from annotations.models import Lexicon
from annotations.sheets.lexicons import MAX_MEGABYTES
from annotations.sheets.reader import read_enough
from narrdb.web import forms as fields


class LexiconForm(fields.Form):
    name = fields.Line(
        initial="nrc-vad", help_text="It replaces one of the same name and language."
    )
    language = fields.LanguageCode(initial=DEFAULT.code, help_text="It scores only these books.")
    low = fields.Number(
        label="Scale from", required=False, help_text="By default, from the scores."
    )
    high = fields.Number(label="Scale to", required=False)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if (given.get("low") is None) != (given.get("high") is None):
            raise forms.ValidationError("Give both ends of the scale, or neither.")
        return given

    def add(self, file: UploadedFile, user: User) -> Lexicon:
        given = self.checked()
        scale = None if given["low"] is None else (given["low"], given["high"])
        data = read_enough(file, MAX_MEGABYTES)
        language = given["language"] or DEFAULT.code
        return add_lexicon(given["name"], data, language=language, scale=scale, user=user)


class CategoryForm(fields.Form):
    category = fields.Line(label="Name", help_text="An existing name gets these examples instead.")
    language = fields.LanguageCode(
        initial=usual_language, help_text="Of the examples and the books."
    )
    examples = fields.Lines(help_text="About ten sentences, one on each line.")

"""The forms that add a lexicon and that choose a book's arc, for the pages and the API alike."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile

from analysis.emotion.dynamics import NARRATOR, NOVEL, WINDOW, Voice
from analysis.emotion.lexicons import DIMENSIONS
from analysis.errors import UserError
from analysis.languages import DEFAULT
from annotations.actions.lexicons import add_lexicon
from annotations.in_force.sections import find_work
from annotations.models import Book, Lexicon, StoryShape, Work
from annotations.sheets.lexicons import MAX_MEGABYTES
from annotations.sheets.reader import read_enough
from narrdb.emotion.scoring import ScoredBook, VoiceArc, scorers
from narrdb.emotion.stage import shape_records
from narrdb.tables.results import ResultTables
from narrdb.web import forms


class LexiconForm(forms.Form):
    name = forms.Line(initial="nrc-vad", help_text="It replaces one of the same name and language.")
    language = forms.LanguageCode(initial=DEFAULT.code, help_text="It scores only these books.")
    low = forms.Number(label="Scale from", required=False, help_text="By default, from the scores.")
    high = forms.Number(label="Scale to", required=False)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if (given.get("low") is None) != (given.get("high") is None):
            raise ValidationError("Give both ends of the scale, or neither.")
        return given

    def add(self, file: UploadedFile, user: User) -> Lexicon:
        given = self.checked()
        scale = None if given["low"] is None else (given["low"], given["high"])
        data = read_enough(file, MAX_MEGABYTES)
        language = given["language"] or DEFAULT.code
        return add_lexicon(given["name"], data, language=language, scale=scale, user=user)


def window_field() -> Any:
    return forms.whole(WINDOW, 10, 20_000, "In tokens. A voice needs at least as many.")


class EmotionForm(forms.Form):
    work = forms.work()
    voice = forms.Choice((), initial=NOVEL)
    lexicon = forms.Choice(())
    dimension = forms.Choice(DIMENSIONS, initial=DIMENSIONS[0])
    window = window_field()
    time = forms.Choice([("own", "The voice's own"), ("book", "The book's")], initial="own")


class ArcSelection:
    """The arcs that some values of `EmotionForm` choose. Check its `form` first."""

    def __init__(self, book: Book, given: Mapping[str, Any]) -> None:
        whole, book = book, find_work(book, str(given.get("work", "")))
        self.book, self.scored, self._lexicons = book, ScoredBook(book), scorers(book.language)
        self.voices = {_key(voice): voice for voice in self.scored.voices}
        first = self._lexicons.get(given.get("lexicon", ""), next(iter(self._lexicons.values())))
        self.form = EmotionForm.of(
            {"lexicon": first.name, "dimension": first.dimensions[0], **given}
        ).offer_works(whole)
        self.form.choose("voice", {key: self.scored.name(one) for key, one in self.voices.items()})
        self.form.choose("lexicon", {name: name for name in self._lexicons})

    @cached_property
    def arcs(self) -> list[VoiceArc]:
        given = self.form.checked()
        scorer = self._lexicons[given["lexicon"]]
        return list(self.scored.arcs(scorer, given["dimension"], given["window"]))

    @cached_property
    def voice_arc(self) -> VoiceArc | None:
        """The chosen voice's arc, if it has words enough."""
        voice = self.voices[self.form.checked()["voice"]]
        return next((one for one in self.arcs if one.voice is voice), None)

    @cached_property
    def shape(self) -> StoryShape | None:
        given = self.form.checked()
        about = {"lexicon": given["lexicon"], "dimension": given["dimension"]}
        if not isinstance(self.book, Work):
            return self.book.shapes.filter(**about).first()
        found = shape_records(self.scored, self._lexicons[given["lexicon"]], given["dimension"])
        return next((StoryShape(**about, **record) for record in found), None)

    def draw_arc(self, tables: ResultTables) -> Any:
        from narrdb.emotion.charts import voice_chart

        if self.voice_arc is None:
            raise UserError("This voice has too few words for an arc; try a smaller window.")
        given = self.form.checked()
        return voice_chart(
            tables,
            self.scored,
            self.voice_arc,
            given["dimension"],
            lexicon=given["lexicon"],
            on_books_time=given["time"] == "book",
        )

    def draw_shape(self, tables: ResultTables) -> Any:
        from narrdb.emotion.charts import shape_chart

        return shape_chart(tables, self.book, self.shape)


def _key(voice: Voice) -> str:
    if voice.kind == NARRATOR:
        return f"{NARRATOR}-{voice.speaker or 0}"
    return str(voice.speaker or voice.kind)

"""Read whom a form names, and the form for a turn's speaker.

A page never adds a character unless it is told to.
"""

from collections.abc import Mapping
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from analysis.errors import UserError
from annotations.character_names import (
    UnclearNameError,
    clean_name,
    find_character,
    only_one_called,
)
from annotations.in_force.visibility import AnnotatorView, known_character, known_entities
from annotations.kinds.speaker import Speaker, special_answer
from annotations.models import Answer, Book, Character, Entity, Quotation, Turn
from annotations.models.fields import NAME_LENGTH
from annotations.review.speakers import ShownSpeakers
from annotations.spelling import alphabetical

_ANSWERS = {label.casefold(): Answer(value) for value, label in Answer.choices}
_MOST_DIGITS = 18  # of an id


def chosen_entity(
    book: Book, user: User, typed: str, pressed: Mapping[str, Any], **among: str
) -> Entity | str:
    """The entity that a form names, or a name that is to be added.

    `pressed` may hold a button of `parts/name_choices.html`: `entity`, an id, or `add`, a new name.
    Otherwise `typed` must be the name of one of those who pass the filter `among`, or
    `UnclearNameError` is raised with suggestions.
    """
    if "entity" in pressed:
        digits = pressed["entity"][:_MOST_DIGITS]
        return known_character(book, int(digits) if digits.isdecimal() else 0, user)
    if "add" in pressed:
        return clean_name(pressed["add"])
    known = known_entities(book, user).exclude(type=Entity.Type.NONE).filter(**among)
    return only_one_called(clean_name(typed), list(known.order_by("name")))


def chosen_speaker(book: Book, user: User, typed: str, pressed: Mapping[str, Any]) -> Speaker:
    """The same for a person, or for a special answer such as "A group"."""
    answer = special_answer(typed) or _ANSWERS.get(typed.strip().casefold())
    if answer and pressed.keys().isdisjoint(("entity", "add")):
        return answer
    return chosen_entity(book, user, typed, pressed, type=Entity.Type.PER)


class SpeakerForm(forms.ModelForm):
    """Bound to a quotation, which it never saves: pass `chosen` to `label_speaker`."""

    speaker = forms.ModelChoiceField(
        Character.objects.none(),
        required=False,
        empty_label="Choose a character",
        widget=UnfoldAdminSelectWidget,
        help_text="Applies to the whole turn. Saving it unchanged confirms it.",
        error_messages={"invalid_choice": "That character is not in this book's cast."},
    )
    new_name = forms.CharField(
        label="Or type a name",
        required=False,
        max_length=NAME_LENGTH,
        widget=UnfoldAdminTextInputWidget,
        help_text="A character's name or alias.",
    )
    is_new = forms.BooleanField(
        label="Add this name to the cast", required=False, widget=UnfoldBooleanWidget
    )

    class Meta:
        model = Quotation
        fields = ()

    # The admin builds its forms itself, so it sets this on the class that it makes for a request.
    user: User
    # Set if the typed name is nobody's or several characters', with whom to offer instead.
    unclear: UnclearNameError | None = None

    def __init__(self, *args: Any, user: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user or self.user
        # The admin leaves the fields out for someone who may only read.
        if "speaker" in self.fields:
            self._offer(AnnotatorView(self.instance.book, self.user), self.instance.turn)

    def _offer(self, view: AnnotatorView, turn: Turn) -> None:
        field = cast(forms.ModelChoiceField, self.fields["speaker"])
        known = known_entities(view.book, view.user)
        field.queryset = known.filter(type=Entity.Type.PER).order_by(alphabetical("name"))
        shown = ShownSpeakers(view, [turn]).for_reading(turn)
        field.initial = shown.character and shown.character.pk
        if shown.standing == "blind":
            field.help_text = format_html("Your blind label: {}. {}", shown.name, field.help_text)

    @property
    def chosen(self) -> Speaker:
        return self.cleaned_data["new_name"] or self.cleaned_data["speaker"]

    def clean(self) -> dict[str, Any] | None:
        typed = self.cleaned_data.get("new_name", "")
        if typed or "entity" in self.data or "add" in self.data:
            pressed = {"add": typed} if self.cleaned_data["is_new"] else self.data
            try:
                speaker = chosen_speaker(self.instance.book, self.user, typed, pressed)
                if isinstance(speaker, str):
                    # A ticked box must not let an ambiguous name through.
                    speaker = find_character(self.instance.book, speaker) or speaker
                self.cleaned_data["new_name"] = speaker
            except UserError as error:
                self.unclear = error if isinstance(error, UnclearNameError) else None
                self.add_error("new_name", str(error))
        if not self.errors and not self.chosen:
            raise forms.ValidationError("Choose a character or type a name.")
        return super().clean()

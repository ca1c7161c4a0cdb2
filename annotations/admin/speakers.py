"""The form that names a turn's speaker, in the admin and on a book's page."""

from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from analysis.errors import UserError
from annotations.labelling.known import known_entities
from annotations.labelling.names import clean_name, find_character
from annotations.models import Character, Entity, Quotation, Turn
from annotations.models.fields import NAME_LENGTH
from annotations.reviewing.viewpoint import Viewpoint
from annotations.reviewing.voices import Voices
from annotations.spelling import alphabetical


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
        label="Or a new name",
        required=False,
        max_length=NAME_LENGTH,
        widget=UnfoldAdminTextInputWidget,
        help_text="Adds a character, unless one already has this name or alias.",
    )

    class Meta:
        model = Quotation
        fields = ()

    # The admin builds its forms itself, so it sets this on the class that it makes for a request.
    user: User

    def __init__(self, *args: Any, user: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The admin leaves the fields out for someone who may only read.
        if "speaker" in self.fields:
            self._offer(Viewpoint(self.instance.book, user or self.user), self.instance.turn)

    def _offer(self, viewpoint: Viewpoint, turn: Turn) -> None:
        field = cast(forms.ModelChoiceField, self.fields["speaker"])
        known = known_entities(viewpoint.book, viewpoint.user)
        field.queryset = known.filter(type=Entity.Type.PER).order_by(alphabetical("name"))
        voice = Voices(viewpoint, [turn]).for_reading(turn)
        field.initial = voice.character and voice.character.pk
        if voice.standing == "blind":
            field.help_text = format_html("Your blind label: {}. {}", voice.name, field.help_text)

    @property
    def chosen(self) -> Entity | str:
        return self.cleaned_data["new_name"] or self.cleaned_data["speaker"]

    def clean_new_name(self) -> Entity | str:
        name = self.cleaned_data["new_name"]
        try:
            return name and (find_character(self.instance.book, clean_name(name)) or name)
        except UserError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> dict[str, Any] | None:
        if not self.errors and not self.chosen:
            raise forms.ValidationError("Choose a character or type a new name.")
        return super().clean()

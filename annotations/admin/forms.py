"""Forms that merge concurrent changes, and fields for lists typed one item to a line."""

from typing import Any

from django import forms
from django.core import signing
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.text import Truncator
from unfold.widgets import UnfoldAdminTextareaWidget

from analysis.errors import UserError
from analysis.readers.document import one_line
from annotations.metadata.collections import read_pairs

SHOWN = "shown_values"
_QUOTED = 200  # characters of the newer value that a conflict's message repeats


class MergingForm(forms.BaseForm):
    """Saves only what its user changed, and refuses to overwrite a change that she has not seen.

    The template prints `shown_values` inside the form. On POST, `initial` must hold what is stored
    now: `cleaned_data` then has that for each field that the user left alone.
    """

    # Whether sending a value unchanged is a statement too, as with a label.
    confirms = False

    def shown_values(self) -> str:
        """A hidden input that brings back the values which the page showed."""
        signed = signing.Signer(salt=__name__).sign_object(self._stored(), compress=True)
        return format_html('<input type="hidden" name="{}" value="{}">', SHOWN, signed)

    def full_clean(self) -> None:
        try:
            conflicts = self._merge() if self.is_bound and SHOWN in self.data else []
        except signing.BadSignature:
            super().full_clean()
            self.add_error(None, "This page is out of date. Check the values, and save again.")
            return
        super().full_clean()
        for name in conflicts:
            news = f"This was changed to {self._in_words(name)} after you opened this page."
            self.add_error(name, f"{news} Save yours again to replace that.")

    def check(self) -> None:
        """For a page that shows a message in place of the form's errors."""
        for name, (reason, *_) in self.errors.items():
            raise UserError(f"{self[name].label}: {reason}" if name in self.fields else reason)

    def _stored(self) -> dict[str, Any]:
        return {one.name: _as_posted(one) for one in self if not one.field.disabled}

    def _merge(self) -> list[str]:
        """Put others' changes into `data`, and return the fields that both sides changed."""
        shown = signing.Signer(salt=__name__).unsign_object(self.data[SHOWN])
        data, conflicts = QueryDict(mutable=True), []
        data.update(self.data)
        for name, stored in self._stored().items():
            if name in shown and shown[name] == stored:
                continue
            field, sent = self.fields[name], self[name].data
            if name not in shown:
                _put(data, self[name], stored)
            elif isinstance(field, forms.ModelMultipleChoiceField):
                added, removed = {*sent} - {*shown[name]}, {*shown[name]} - {*sent}
                _put(data, self[name], sorted({*stored} - removed | added))
            elif not (self.confirms or _differs(field, shown[name], sent)):
                _put(data, self[name], stored)
            elif _differs(field, stored, sent):
                conflicts.append(name)
        self.data = data
        return conflicts

    def _in_words(self, name: str) -> str:
        stored = _as_posted(self[name])
        choices = getattr(self.fields[name], "choices", ())
        words = next((label for value, label in choices if str(value) == stored), stored)
        words = " ".join(words) if isinstance(words, list) else str(words)
        return f"“{Truncator(words).chars(_QUOTED)}”" if stored else "nothing"


class OneValueForm(MergingForm, forms.Form):
    """For a control that a template writes by hand, and whose action checks the value."""

    confirms = True

    def __init__(
        self, name: str, stored: object, data: Any = None, *, label: str = "", in_words: str = ""
    ) -> None:
        """`in_words` is how a conflict's message gives the stored value, if that is a code."""
        super().__init__(data, initial={name: stored})
        self.fields[name] = forms.CharField(label=label or None, required=False)
        self._words = in_words

    def _in_words(self, name: str) -> str:
        return f"“{self._words}”" if self._words else super()._in_words(name)


class LinesField(forms.Field):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=UnfoldAdminTextareaWidget({"rows": 5}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        return list(filter(None, map(one_line, (value or "").splitlines())))

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return bool(self.to_python(self.prepare_value(initial)) != self.to_python(data))
        except forms.ValidationError:
            return True


class PairsField(LinesField):
    """Lines such as "decade = 1860s"."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{name} = {text}" for name, text in value.items())
        return value

    def to_python(self, value: Any) -> Any:
        try:
            return read_pairs(super().to_python(value))
        except UserError as error:
            raise forms.ValidationError(str(error)) from None


def _as_posted(bound: forms.BoundField) -> str | list[str]:
    """The field's initial value, as a browser would send it."""
    value, widget = bound.field.prepare_value(bound.initial), bound.field.widget
    if isinstance(widget, forms.MultiWidget):
        parts = zip(widget.widgets, widget.decompress(value) or (), strict=True)
        return [part.format_value(one) or "" for part, one in parts]
    if isinstance(bound.field, forms.ModelMultipleChoiceField):
        return sorted(map(str, value or ()))
    return "" if value is None else str(value)


def _differs(field: forms.Field, before: str | list[str], sent: Any) -> bool:
    initial = before if isinstance(field, forms.ModelChoiceField) else field.to_python(before)
    return field.has_changed(initial, sent)


def _put(data: QueryDict, bound: forms.BoundField, value: str | list[str]) -> None:
    if isinstance(bound.field.widget, forms.MultiWidget):
        for index, part in enumerate(value):
            data[f"{bound.html_name}_{index}"] = part
    else:
        data.setlist(bound.html_name, value if isinstance(value, list) else [value])

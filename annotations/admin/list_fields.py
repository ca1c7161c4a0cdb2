"""Form fields for lists, typed one item to a line."""

from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminTextareaWidget

from analysis.errors import UserError
from analysis.readers.document import one_line
from annotations.catalogue.criteria import read_pairs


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

"""The form for a book, and what its changes say."""

from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from analysis.readers.document import Author
from annotations.admin.list_fields import LinesField, PairsField
from annotations.catalogue.facts import Facts, author_facts
from annotations.models import Book

BODY = ("body_start", "body_end")
_AS_TYPED = ("title", "year", "gutenberg_id", "genre", "subjects")


class BookForm(forms.ModelForm):
    subjects = LinesField(help_text="One to a line.")
    extra = PairsField(label="Further columns", help_text="One to a line, as decade = 1860s.")
    form = forms.ChoiceField(
        choices=Book.Form.choices,
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text="A change finds the body, sections and speakers anew. Labels are kept.",
    )
    language = forms.CharField(
        required=False,
        widget=UnfoldAdminTextInputWidget,
        help_text="A code such as en or fr. A change starts the analysis again. Labels are kept.",
    )
    forget_edits = forms.BooleanField(
        required=False,
        widget=UnfoldBooleanWidget,
        label="Forget earlier edits",
        help_text="Go back to what the sheets, the catalogue and the file say.",
    )

    def clean(self) -> dict[str, Any] | None:
        start, end = (self.cleaned_data.get(name) for name in BODY)
        if start is not None and end is not None and not start < end <= self.instance.length:
            raise forms.ValidationError(
                f"The body must start before it ends, between 0 and {self.instance.length}."
            )
        return super().clean()

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def facts(self) -> Facts:
        """Only what was changed, so that later imports may still fill in the rest."""
        changes = self.changes()
        facts = {name: changes[name] for name in _AS_TYPED if name in changes}
        if "author" in changes:
            facts["authors"] = author_facts([Author(changes["author"])])
        if "author_birth_year" in changes:
            facts["birth_year"] = changes["author_birth_year"]
        if "released" in changes:
            facts["released"] = changes["released"] and changes["released"].isoformat()
        if "extra" in changes:
            before, after = self.initial["extra"], changes["extra"]
            names = [name for name in before | after if before.get(name) != after.get(name)]
            facts["extra"] = {name: after.get(name, "") for name in names}
        return facts

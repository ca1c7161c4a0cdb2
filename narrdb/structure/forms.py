"""The form that defines a category of segments by its example sentences."""

from annotations.admin.forms import MergingForm
from annotations.languages import usual_language
from narrdb.web import forms


class CategoryForm(forms.Form):
    category = forms.Line(label="Name", help_text="An existing name gets these examples instead.")
    language = forms.LanguageCode(
        initial=usual_language, help_text="Of the examples and the books."
    )
    examples = forms.Lines(help_text="About ten sentences, one on each line.")


class CategoryEditForm(MergingForm, CategoryForm):
    """Edits a stored category, and merges the change with any that was saved meanwhile."""

"""Find, sort and address names whatever their accents. What is stored keeps them."""

import unicodedata

from django.db.models import Func, TextField
from django.db.models.functions import Lower

from analysis.document.names import SPELT_OUT, fold


def plain(name: str) -> str:
    """As `fold` gives it, and without accents."""
    letters = unicodedata.normalize("NFD", fold(name).translate(SPELT_OUT))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def alphabetical(field: str) -> Lower:
    """For `order_by`. By code points, Émile would come after Zoé."""
    return Lower(Func(field, function="unaccent", output_field=TextField()))

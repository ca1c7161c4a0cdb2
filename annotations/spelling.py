"""Find, sort and address names whatever their accents. What is stored keeps them."""

import unicodedata

from django.db.models import Func, TextField
from django.db.models.functions import Lower
from django.utils.text import slugify

from analysis.document.names import fold

# These are no base letter with an accent, so `slugify` would drop them.
_SPELT_OUT = str.maketrans({"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "ł": "l"})


def plain(name: str) -> str:
    """As `fold` gives it, and without accents."""
    letters = unicodedata.normalize("NFD", fold(name).translate(_SPELT_OUT))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def alphabetical(field: str) -> Lower:
    """For `order_by`. By code points, Émile would come after Zoé."""
    return Lower(Func(field, function="unaccent", output_field=TextField()))


def slug_of(title: str) -> str:
    """In ASCII, with no letter lost: "Un cœur simple" gives un-coeur-simple."""
    return slugify(title.lower().translate(_SPELT_OUT))

"""Which column of a user's sheet is which."""

from collections.abc import Mapping, Sequence

from analysis.errors import UserError
from annotations.sheets.reader import heading_key

# The likeliest heading comes first. "Issued" and "release date" are never a year of publication.
_USUAL = {
    "file": "file filename filepath path textfile fichier datei idno identifier xmlid docid id",
    "slug": "slug",
    "gutenberg_id": "gutenbergid gutenberg gutenbergnumber pgid pgnumber ebooknumber etextno",
    "title": "title booktitle noveltitle worktitle titre titel título",
    "author": "author authors authorname creator writer auteur autor",
    "birth_year": "birthyear authorbirthyear authorbirth authoryearofbirth yearofbirth born birth",
    "gender": "authorgender gender authorsex sex",
    "year": "year publicationyear yearofpublication pubyear firstpublished yearoffirstpublication "
    "firstedition published publicationdate pubdate date année jahr",
    "released": "released releasedate issued",
    "genre": "genre genres",
    "subjects": "subjects subject keywords topics tags",
}
FIELDS = tuple(_USUAL)
USUAL_HEADINGS = tuple(heading for headings in _USUAL.values() for heading in headings.split())
_IDENTIFYING = ("file", "slug", "gutenberg_id", "title")


def choose_columns(headings: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The heading for each field that has one. An empty choice keeps a field from being guessed."""
    if unknown := [name for name in chosen if name not in FIELDS]:
        raise UserError(f"There is no field {unknown[0]!r}; choose from {', '.join(FIELDS)}.")
    by_key = {heading_key(heading): heading for heading in reversed(headings)}
    columns = {}
    for name, wanted in chosen.items():
        if wanted in headings:
            columns[name] = wanted
        elif wanted and heading_key(wanted) in by_key:
            columns[name] = by_key[heading_key(wanted)]
        elif wanted:
            raise UserError(f"The sheet has no column {wanted!r}; it has {', '.join(headings)}.")
    for name in FIELDS:
        usual = [by_key[key] for key in _USUAL[name].split() if key in by_key]
        if name not in chosen and (free := [h for h in usual if h not in columns.values()]):
            columns[name] = free[0]
    return columns


def check_identifying(columns: Mapping[str, str], headings: Sequence[str]) -> None:
    if columns.keys().isdisjoint(_IDENTIFYING):
        raise UserError(
            f"No column says which book a row is about. Choose one of {', '.join(headings)} "
            "as the file, slug, gutenberg_id or title."
        )

"""What the header of a Project Gutenberg file says about the book."""

import re
from datetime import date
from typing import NamedTuple

from analysis.readers.document import Metadata, one_line
from analysis.readers.gutenberg import BANNER, LONGEST_NOTE, start_marker

_FLAGS = re.IGNORECASE | re.MULTILINE
_NUMBER = re.compile(r"\[e-?(?:book|text) ?#(\d{1,6})\]", _FLAGS)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DATE = re.compile(
    rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}[., ]{{1,3}}"
    r"(?:(?P<day>\d\d?)[a-z]{0,2}[, ]{1,3})?(?P<year>\d{4})",
    _FLAGS,
)
_YEAR = re.compile(r"(?<!\d)(?:1[0-9]|20)\d\d(?!\d)")
# The longest header, with the small print of the 1990s, is about half of this.
_LONGEST_HEADER = 25_000


class Header(NamedTuple):
    title: str
    author: str
    language: str
    metadata: Metadata


def read_header(text: str) -> Header:
    """The `Title:`, `Author:` and other fields, or else what the first lines announce."""
    marker = start_marker(text)
    header = text[: min(marker.start(), _LONGEST_HEADER) if marker else LONGEST_NOTE]
    banner = BANNER.search(header[:LONGEST_NOTE])
    title = _field(header, "title") or (banner["title"] if banner else "")
    author = _field(header, "authors?") or (banner["author"] or "" if banner else "")
    return Header(title.strip(" ,"), author.strip(), _field(header, "language"), _metadata(header))


def year_in(text: str) -> int | None:
    """The first year that the text names."""
    return int(found[0]) if (found := _YEAR.search(text)) else None


def _metadata(header: str) -> Metadata:
    number = _NUMBER.search(header)
    # Old headers have no field: the date stands before the number.
    beside_number = header[: number.start()].rpartition("\n")[2] if number else ""
    fields = {
        name: one_line(_field(header, name)) for name in ("translator", "original publication")
    }
    return Metadata(
        year=year_in(fields["original publication"]),
        released=_date(_field(header, "release date") or beside_number),
        gutenberg_id=int(number[1]) if number else None,
        extra={name: value for name, value in fields.items() if value},
    )


def _date(text: str) -> date | None:
    """A month with no day stands for its first, as in Project Gutenberg's catalogue."""
    if (found := _DATE.search(text)) is None:
        return None
    try:
        month = _MONTHS.index(found["month"].lower()) + 1
        return date(int(found["year"]), month, int(found["day"] or 1))
    except ValueError:
        return None


def _field(header: str, name: str) -> str:
    """A field's value. Indented lines below it carry on a long value, or add a subtitle."""
    field = re.search(rf"^{name}: {{1,9}}(\S.{{0,300}})((?:\n {{2,20}}\S.*)?)", header, _FLAGS)
    if field is None:
        return ""
    first, second = field[1].strip(), field[2].strip()
    wraps = second[:1].islower() or first.rpartition(" ")[2].islower()
    return f"{first} {second[:300]}".strip() if wraps else first

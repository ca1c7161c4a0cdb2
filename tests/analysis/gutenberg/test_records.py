from datetime import date

import pytest

from analysis.errors import UserError
from analysis.gutenberg.records import read_number, read_rdf
from analysis.reading.document import Author


def test_rdf_keeps_the_dates_apart(shared):
    (record,) = read_rdf((shared / "data/formats/gutenberg/pg800.rdf").read_bytes())
    found = record.metadata
    assert record.title == "Le tour du monde en quatre-vingts jours"
    assert found.authors == (Author("Verne, Jules", 1828),)
    assert (found.year, found.released, found.gutenberg_id) == (None, date(1997, 1, 1), 800)
    assert found.subjects == ("Voyages around the world -- Fiction", "Adventure stories")
    assert found.extra == {"bookshelves": "FR Littérature", "locc": "PQ"}


@pytest.mark.parametrize(("data", "cause"), [(b"<a/>", "not Project"), (b"<a>", "broken")])
def test_other_xml_is_refused(data, cause):
    with pytest.raises(UserError, match=cause):
        read_rdf(data)


@pytest.mark.parametrize("text", ["", "0", "-1", "1.5", "../1", "9" * 10, "emma"])
def test_bad_numbers(text):
    with pytest.raises(UserError, match="whole number"):
        read_number(text)

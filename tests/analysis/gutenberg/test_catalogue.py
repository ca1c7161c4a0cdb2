from datetime import date

import pytest

from analysis.errors import UserError
from analysis.gutenberg.catalogue import read_number, read_rdf, read_release
from analysis.readers.document import Author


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


@pytest.mark.parametrize(
    "text", ["1997-02-01", "1997-02-01 00:00:00", "01.02.1997", "1 Feb 1997", "February 1, 1997"]
)
def test_release_dates(text):
    assert read_release(text) == date(1997, 2, 1)


@pytest.mark.parametrize("text", ["01/02/1997", "35462", "1997-02-30"])
def test_an_ambiguous_or_impossible_release_date_is_refused(text):
    with pytest.raises(UserError, match="written as 1997-01-31"):
        read_release(text)

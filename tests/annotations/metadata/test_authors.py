import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import UserError
from annotations.metadata import authors
from annotations.metadata.files import read_year


@pytest.mark.parametrize(
    ("written", "shown", "born", "gender"),
    [
        ("Alcott, Louisa May, 1832-1888", "Louisa May Alcott", 1832, "female"),
        ("Alger, Horatio, Jr.", "Horatio Alger, Jr.", None, "unknown"),
        ("Carroll, Lewis [pseud.] (1832-1898)", "Lewis Carroll", 1832, "male"),
        ("Montgomery, L. M. (Lucy Maud)", "L. M. Montgomery", None, "female"),
        ("Wood, Henry, Mrs.", "Mrs. Henry Wood", None, "female"),
        ("Orczy, Emmuska Orczy, Baroness", "Baroness Emmuska Orczy", None, "female"),
        ("M. E. Braddon", "M. E. Braddon", None, "unknown"),  # not Monsieur
        ("James", "James", None, "unknown"),  # a surname
        ("Aesop, 621? BCE-565? BCE", "Aesop", -621, "unknown"),
    ],
)
def test_names(written, shown, born, gender):
    assert (authors.display_name(written), authors.birth_year(written)) == (shown, born)
    assert authors.infer_gender(written) == gender
    assert authors.name_key(written) == authors.name_key(shown.upper())


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Dickens, Charles; Leech, John, 1817-1864 [Illustrator]", 1),
        ("Charles Dickens and Wilkie Collins", 2),
        ("Charles Dickens, Mary Shelley", 2),
        ("Conan Doyle, Arthur Ignatius", 1),
        ("Charles and Mary Lamb", 1),
    ],
)
def test_lists_of_authors(text, count):
    assert len(authors.split_names(text)) == count


@given(st.text("Aa ,;.&()[]-1Mrs", max_size=30))
def test_any_name_shows_as_something(text):
    for name in authors.split_names(text):
        assert authors.display_name(name)
        assert authors.may_be_one(name, name)
        assert authors.infer_gender(name) in ("female", "male", "unknown")


@pytest.mark.parametrize(
    "cell", ["1868", "1868.0", "1,868", "c. 1868", "1868-69", "1868-09-30", "30/9/1868", "[1868?]"]
)
def test_years(cell):
    assert read_year(cell, "year") == 1868


@pytest.mark.parametrize("cell", ["soon", "18688", "1/2/68", "1868.5", "9999"])
def test_bad_years(cell):
    with pytest.raises(UserError, match="such as 1868"):
        read_year(cell, "year")

import pytest

from analysis.errors import UserError
from annotations.exchange.cast import read_cast
from annotations.kinds.cast import CastMember


@pytest.mark.parametrize(
    ("text", "aliases", "gender"),
    [
        ("Name\nAnn", (), None),
        ("name;Sex\nAnn;F", (), "female"),
        ("name,aliases,gender\nAnn,Nan; O'Dea|Annie,?", ("Nan", "O'Dea", "Annie"), None),
        ("Main Name,Aliases,Gender\nAnn,\"{'Nan', 'Ann', 'A; B'}\",U", ("A; B", "Nan"), None),
        ("Main Name,Aliases,Gender\nAnn,['Nan'],X\n_group,set(),X", ("Nan",), None),
        ("name,aliases,gender\nAnn,[his] wife|Nan,N/A", ("[his] wife", "Nan"), None),
    ],
)
def test_casts_as_scholars_write_them(text, aliases, gender):
    assert read_cast(text.encode()) == [CastMember("Ann", aliases, gender)]


@pytest.mark.parametrize("cell", ["['Nan', 'Annie'", "[Nan, Annie]", "[1, 2]"])
def test_a_damaged_list_is_never_one_alias(cell):
    with pytest.raises(UserError, match="Line 2: Aliases in brackets"):
        read_cast(f'name,aliases\nAnn,"{cell}"'.encode())


def test_two_books_casts_are_not_mixed():
    with pytest.raises(UserError, match="several books"):
        read_cast(b"book,name\none,Ann\ntwo,Bo")

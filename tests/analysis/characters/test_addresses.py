import pytest

from analysis.characters.finding import find_cast
from analysis.characters.usage import read_usage
from analysis.document.characters import Constraints
from analysis.document.characters import KnownCharacter as Known
from tests.analysis.characters.stories import read

CAST = (Known(1, "Quill"), Known(2, "Vane"))


@pytest.mark.parametrize(
    ("title", "speakers", "expected"),
    [
        ("madam", {0: 1, 1: 2, 2: 1}, ["female", "unknown"]),
        ("sir", {0: 1, 1: 2, 2: 1}, ["male", "unknown"]),
        ("madam", {0: 2, 1: 1, 2: 2}, ["unknown", "female"]),
        ("friend", {0: 1, 1: 2, 2: 1}, ["unknown", "unknown"]),
        ("madam", {1: 2}, ["unknown", "unknown"]),  # nobody has said who is answered
        ("madam", {0: 2, 1: 2, 2: 2}, ["unknown", "unknown"]),  # nobody calls themselves so
    ],
)
def test_an_answer_gives_the_gender_of_whom_it_answers(title, speakers, expected):
    usage = read_usage(*read(f'"Is it far?"\n"No, [{title}], it is near."\n"Then come."\n'))
    cast = find_cast(usage, Constraints(CAST, speakers))
    assert [one.gender for one in cast.characters[:2]] == expected

"""Small books in `cases/`, each with one kind of difficulty, and with the right result."""

import json
from pathlib import Path

import pytest

from analysis import analyse
from analysis.readers.files import read_path

FOLDER = Path(__file__).with_name("cases")
CASES = {one["file"]: one["expected"] for one in json.loads((FOLDER / "cases.json").read_bytes())}


def plain(text):
    return " ".join(text.casefold().split())


def story(document):
    letters = list(document.text)
    for (start, end), _ in document.skipped:
        letters[start:end] = [""] * (end - start)
    return plain("".join(letters[slice(*document.body)]))


@pytest.mark.parametrize("name", CASES)
def test_the_book_is_read_right(name):
    expected = {key.removesuffix("_ci"): value for key, value in CASES[name].items()}
    document = read_path(FOLDER / name)
    for field in expected.keys() & {"title", "author", "form"}:
        assert plain(getattr(document, field)) == plain(expected[field])
    titles = [section.title for section in document.sections]
    assert len(titles) == expected.get("chapters", len(titles))
    assert len(titles) <= expected.get("chapters_at_most", len(titles))
    assert len(set(titles)) == expected.get("distinct_titles", len(set(titles)))
    assert [one for one in expected.get("body_has", ()) if plain(one) not in story(document)] == []
    assert [one for one in expected.get("body_lacks", ()) if plain(one) in story(document)] == []
    if speech := expected.get("quotations") or expected.get("speeches"):
        found = analyse(FOLDER / name).quotations
        assert list(map(plain, found.text)) == [plain(text) for text, _ in speech]
        for name, (_, speaker) in zip(found.speaker, speech, strict=True):
            assert name == speaker if "speeches" in expected else speaker in name
        assert found.speaker.nunique() == len({speaker for _, speaker in speech})

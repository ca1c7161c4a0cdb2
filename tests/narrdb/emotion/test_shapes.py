"""The study of shapes, on stories whose moods are planted."""

import numpy as np
import pytest

from analysis.emotion.shapes import template
from analysis.errors import UserError
from annotations.actions.metadata import add_description
from annotations.models import Description
from tests.books import pretend_analysed
from tests.studying import rows, run


@pytest.fixture
def stories(add_text, monkeypatch):
    monkeypatch.setattr("analysis.emotion.clusters._MAP_STEPS", 100)

    def add(*authors):
        random = np.random.default_rng(0)
        for number, author in enumerate(authors):
            joy = 0.5 + 0.3 * template(("Icarus", "man in a hole")[number % 2], 2000)
            words = np.where(random.random(len(joy)) < joy, "joy", "grief")
            book = add_text(" ".join(words) + ".", title=f"Book {number:02}")
            add_description(book, Description.Origin.EDIT, {"authors": [{"name": author}]})
            pretend_analysed(book)

    return add


def test_shapes_that_authors_share(stories):
    stories(
        *(f"Ann {name}" for name in ("Ash", "Birch", "Cole", "Dunn", "Eyre", "Fox", "Gray") * 2)
    )
    study = run("shapes", clusters=2)

    assert "Of 14 books by 7 authors, 14 have a clear shape" in study.summary
    [share] = rows(study, "clear_shapes")
    assert (share["clear_after_correction"], share["p"]) == (14, pytest.approx(2 * 0.05**7))
    clusters, first, second, *_ = rows(study, "chance")
    assert max(clusters["q"], first["q"]) <= 0.05
    assert second["p"] is None

    study = run("shapes", clusters=100, segment_words=50)
    assert sorted(row["cluster"] for row in rows(study, "shapes")) == list(range(1, 15))
    assert len({row["cluster"] for row in rows(study, "largest_clusters")}) == 12
    assert "segments of 50 words" in study.provenance["method"]
    with pytest.raises(UserError, match="20 segments of 500 words"):
        run("shapes", segment_words=500)


def test_two_authors_are_too_few(stories):
    stories("Ann Ash", "Ann Ash", "Bea Birch", "Bea Birch")
    study = run("shapes", clusters=2)

    assert "too few authors" in study.summary
    assert {row["p"] for name in ("clear_shapes", "chance") for row in rows(study, name)} == {None}


def test_one_authors_books_are_the_units(stories):
    stories(*["Ann Ash"] * 4)
    study = run("shapes", clusters=2)

    assert "holds for Ann Ash only" in study.summary
    assert rows(study, "clear_shapes")[0]["p"] == pytest.approx(2 * 0.05**4)

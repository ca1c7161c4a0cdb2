import numpy as np
import pytest
from scipy import stats

from annotations.actions.metadata import add_description
from annotations.models import Book, Description, Entity, Quotation, Turn
from narrdb.charts.files import as_image
from narrdb.studies.files import with_data
from tests.books import pretend_analysed
from tests.studying import rows, run

WINDOW = 20
WORDS = {True: ["happy", "love", "pretty"], False: ["grief", "pain", "death"]}
CAST = {"Ann": ("female", 60), "Bea": ("female", 30), "Cal": ("male", 400), "Dan": ("male", 200)}


@pytest.fixture
def library(add_text):
    """Women speak less, and more happily, than the men of their book. Ann narrates."""
    random = np.random.default_rng(0)

    def words(count, happy):
        return " ".join(
            random.choice(WORDS[one]) for one in (random.random(count) < happy).tolist()
        )

    def write(author, gender, number):
        level, text, spans = random.uniform(0.3, 0.5), words(500, 0.5), {}
        for name, (speaker, count) in CAST.items():
            speech = words(count, level + 0.35 * (speaker == "female"))
            spans[name] = {"start_char": len(text) + 1, "end_char": len(text) + 1 + len(speech)}
            text += f" {speech}"
        book = add_text(text, title=f"Book {number}")
        add_description(book, Description.Origin.EDIT, {"authors": [{"name": author}]})
        for position, (name, span) in enumerate(spans.items()):
            speaker = Entity.objects.create(
                book=book, name=name, gender=CAST[name][0], rank="major", is_narrator=name == "Ann"
            )
            turn = Turn.objects.create(book=book, position=position, speaker=speaker, **span)
            Quotation.objects.create(book=book, turn=turn, **span)
        Book.objects.filter(pk=book.pk).update(author_gender=gender, language="en")
        return pretend_analysed(Book.objects.get(pk=book.pk))

    def build(women, men=""):
        """A book for each letter, by the author whom that letter names."""
        genders = ["female"] * len(women) + ["male"] * len(men)
        return {
            write(f"Kim {letter * 3}ford", gender, number).slug: letter
            for number, (letter, gender) in enumerate(zip(women + men, genders, strict=True))
        }

    return build


def by_author(authors, of_book):
    return np.array(
        [
            np.mean([of_book(book) for book in authors if authors[book] == letter])
            for letter in dict.fromkeys(authors.values())
        ]
    )


def check_dynamics(study, authors):
    def side(gender, column="mean"):
        def of_book(book):
            own = rows(study, "voices", book=book, gender=gender)
            return np.mean([row[column] for row in own if row[column] is not None])

        return by_author(authors, of_book)

    women, men = side("female"), side("male")
    [test] = rows(study, "gender", metric="mean")
    assert (test["women"], test["books"], test["authors"]) == (16, 8, 6)
    assert (test["female"], test["male"]) == pytest.approx((women.mean(), men.mean()), abs=1e-5)
    assert test["p"] == pytest.approx(stats.ttest_rel(women, men).pvalue, rel=0.01)
    assert test["low"] > 0
    assert test["q"] == pytest.approx(test["p"] / 0.3, rel=1e-4)
    assert "In 8 books by 6 authors, women's mean less that of the men" in study.summary

    [spread] = rows(study, "gender", metric="variability")
    assert spread["women"] == 8  # Bea is shorter than a stretch
    assert spread["male"] == pytest.approx(side("male", "matched_variability").mean(), abs=1e-5)

    [author] = rows(study, "anova", metric="mean", effect="author's gender")
    levels = (women + men) / 2
    assert author["f"] == pytest.approx(stats.ttest_ind(levels[:3], levels[3:])[0] ** 2, rel=0.01)
    [cell] = rows(study, "cells", metric="mean", author_gender="female", gender="male")
    assert (cell["value"], cell["authors"]) == (pytest.approx(men[:3].mean(), abs=1e-5), 3)
    [everyone] = rows(study, "aggregates", speaker="character")
    assert (everyone["voices"], everyone["mean"]) == (32, pytest.approx(levels.mean(), abs=1e-5))
    [narrator] = rows(study, "narration", speaker="narrator", metric="mean")
    assert narrator["difference"] > 0
    assert len(rows(study, "asymmetry")) == 10
    assert all(row["q"] > 0.05 for row in rows(study, "asymmetry"))


def check_voices(study, authors, client):
    within = "characters of one book"
    means = by_author(
        authors,
        lambda book: np.mean(
            [row["rho"] for row in rows(study, "correlations", book=book, comparison=within)]
        ),
    )
    [row] = rows(study, "summary", comparison=within)
    assert (row["pairs"], row["authors"]) == (48, 6)
    assert (row["mean"], row["p"]) == pytest.approx(
        (means.mean(), stats.ttest_1samp(means, 0).pvalue), abs=1e-4
    )
    assert rows(study, "summary", comparison="characters of different books")[0]["pairs"] == 448
    assert len(rows(study, "narrators", second="Ann")) == len(rows(study, "narrators")) == 8
    assert [row["pairs"] for row in rows(study, "narration")] == [4] * 8
    for name in ("correlations", "diversity"):
        assert [row for row in rows(study, name) if row["q"] <= 0.05] == []
    assert all(abs(row["rho"]) > 0.7 < row["chance"] for row in rows(study, "extremes"))
    assert "none is shown" in study.summary

    book = next(iter(authors))
    [short] = rows(study, "correlations", book=book, first="Ann", second="Bea")
    [long] = rows(study, "correlations", book=book, first="narration", second="Cal")
    assert short["chance_high"] > 0.7 > 0.5 > long["chance_high"]
    page = client.get(f"/books/{book}/emotion/", {"window": WINDOW})
    assert f"±{short['chance_high']:.2f}" in page.text
    assert "Ann (the narrator)" in page.text


def test_voices_are_compared_within_books_and_then_by_author(library, client, reader):
    authors = library("aaabc", "def")
    dynamics, voices = run("dynamics", window=WINDOW), run("voices", window=WINDOW)

    client.force_login(reader)
    check_dynamics(dynamics, authors)
    check_voices(voices, authors, client)
    for chart in (dynamics.charts.get(name="differences"), voices.charts.get(name="spread")):
        assert b"<path" in as_image(with_data(chart), "svg")


def test_two_authors_are_too_few(library):
    library("aa", "b")
    dynamics, voices = run("dynamics", window=WINDOW), run("voices", window=WINDOW)

    for row in rows(dynamics, "gender") + rows(dynamics, "anova") + rows(voices, "summary"):
        assert (row["p"], row["low"]) == (None, None)
        assert row["note"].startswith("too few authors")
    assert "too few authors" in dynamics.summary
    assert "too few authors" in voices.summary


def test_one_authors_books_are_the_units(library):
    library("aaa")
    study = run("dynamics", window=WINDOW)

    assert rows(study, "gender", metric="mean")[0]["p"] < 0.05
    assert rows(study, "anova", metric="mean", effect="author's gender")[0]["p"] is None
    assert "holds for Kim aaaford only" in study.summary
    assert any(one.startswith("Dodds") for one in study.provenance["references"])

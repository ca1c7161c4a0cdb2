"""The inference of the studies `arcs`, `dialogue` and `robustness`, from stored books."""

import numpy as np
import pytest
from scipy import stats

from analysis.axes.arcs import arc
from analysis.errors import UserError
from annotations.models import Authorship, Book, Entity, Turn, TurnVector
from narrdb.axes.versions import current_axes
from narrdb.pipeline.vectors import as_array
from tests.books import pretend_analysed
from tests.studying import rows, run

QUICK = {"bootstraps": 100, "shuffles": 99, "axes": "gender, class", "points": 30}


def written_by(books, names):
    for book, name in zip(books, names, strict=True):
        Authorship.objects.create(book=book, position=0, name=name, key=name.lower())
        Book.objects.filter(pk=book.pk).update(author=name)


def test_differences_are_welchs_of_authors_means_and_corrected(corpus):
    written_by(corpus, "AAAABCDDEEFF")
    study = run("arcs", group_by="genre", **QUICK)

    found = rows(study, "differences")
    for row in found:
        levels = np.array([one[f"mean_{row['axis']}"] for one in rows(study, "members")])
        sides = [levels[:4].mean(), *levels[4:6]], levels[6:].reshape(3, 2).mean(axis=1)
        welch = stats.ttest_ind(*sides, equal_var=False)
        assert row["p"] == pytest.approx(welch.pvalue, rel=0.01)
        assert (row["low"] < 0 < row["high"]) == (row["q"] > 0.05)
    assert [(row["n"], row["q"] <= 0.05) for row in found] == [(6, True), (6, False)]
    assert "“Comedy” (6 books by 3 authors)" in study.summary
    assert "mean score is more than chance on gender;" in study.summary
    assert [row["p"] is None for row in rows(study, "shuffle_test", axis="class")] == [0, 1, 1]
    assert "p cannot fall below 1/32" in study.summary
    assert study.charts.filter(name="differences")


def test_with_two_authors_nothing_is_tested(corpus):
    written_by(corpus, "AAAAAABBBBBB")
    study = run("arcs", group_by="genre", **QUICK)

    for table in ("arcs", "levels", "differences", "null"):
        assert {(row["low"], row["high"]) for row in rows(study, table)} == {(None, None)}
    for table in ("differences", "shuffle_test"):
        assert all(row["p"] is None and "too few" in row["note"] for row in rows(study, table))
    assert study.summary.count("is not tested: too few authors") == 2


def test_one_authors_books_are_the_units(corpus):
    written_by(corpus, "A" * 12)
    study = run("arcs", group_by="genre", **QUICK)
    assert rows(study, "differences", axis="gender")[0]["q"] < 0.001
    assert "holds for A only" in study.summary
    assert "each book's arc is mirrored" in study.provenance["method"]


def test_the_papers_shuffle_is_labelled_everywhere(corpus):
    study = run("arcs", null="chunks", **QUICK)

    assert rows(study, "shuffle_test", axis="gender", null="chunks")[0]["p"] == 0.01
    texts = [one.caption for one in study.tables.filter(name__in=["null", "shuffle_test"])]
    texts += [study.summary, study.charts.get(name="null").caption]
    assert all("for replication only" in text for text in texts)
    assert "rejects far too often" in study.provenance["method"]


@pytest.mark.parametrize(
    ("by", "groups", "year"),
    [
        ("period", {"before 1850": 6, "from 1850": 6}, "their year of publication"),
        ("birth_period", {"born before 1850": 9, "born from 1850": 3}, "author's year of birth"),
    ],
)
def test_a_period_says_which_year_it_goes_by(corpus, by, groups, year):
    for book in corpus:
        Book.objects.filter(pk=book.pk).update(author_birth_year=book.year - 19)
    study = run("arcs", group_by=by, **QUICK)

    assert {row["group"]: row["books"] for row in rows(study, "levels")} == groups
    caption = study.charts.get(name="arcs").caption
    assert all(year in text for text in (study.summary, study.provenance["method"], caption))


def test_a_book_is_drawn_over_its_own_group(corpus):
    study = run("arcs", group_by="genre", show_books="book-11", **QUICK | {"points": 100})

    assert {row["curve"] for row in rows(study, "book_arcs")} == {"tragedy", "Book 11"}
    own = [row["value"] for row in rows(study, "book_arcs", book="book-11", axis="gender")]
    scores = corpus[11].arcs.get(axis__name="gender").scores
    assert own == pytest.approx(arc(scores, points=100), abs=1e-4)
    with pytest.raises(UserError, match="book-11 is in none of the groups"):
        run("arcs", collections="Early", show_books="book-11", **QUICK)


def speak(book, levels, random):
    """Ten turns for women and twenty for men, which score about `levels` on the gender axis."""
    axes = {axis.name: as_array(axis.vector) for axis in current_axes("en")}
    aside = axes["order"] - axes["gender"] * (axes["order"] @ axes["gender"])
    aside /= np.linalg.norm(aside)
    speakers = [
        Entity.objects.create(book=book, name=gender, gender=gender)
        for gender in ("female", "male")
    ]
    span = {"book": book, "start_char": 0, "end_char": 1}
    turns = Turn.objects.bulk_create(
        Turn(position=n, speaker=speakers[n % 3 > 0], **span) for n in range(30)
    )
    scores = [levels[n % 3 > 0] + random.normal(0, 0.01) for n in range(30)]
    TurnVector.objects.bulk_create(
        TurnVector(turn=turn, text="a b c", embedding=axes["gender"] * score + aside, **span)
        for turn, score in zip(turns, scores, strict=True)
    )


def test_dialogue_tells_speakers_from_authors(corpus):
    """Authors differ widely, whatever their gender. In every book women's speech is 0.05 lower."""
    written_by(corpus, "AABBCCDDEEFF")
    random = np.random.default_rng(0)
    for number, book in enumerate(corpus):
        book.author_gender = ("female", "male")[number >= 6]
        book.save(update_fields=["author_gender"])
        style = (-0.15, 0, 0.15)[number // 2 % 3]
        speak(book, (style - 0.05, style), random)
        pretend_analysed(book)
    study = run("dialogue", axes="gender", smoothing=0.1, points=10, bootstraps=20)

    found = {row["effect"]: row for row in rows(study, "differences", among="all")}
    assert found["speakers"]["low"] < -0.05 < found["speakers"]["high"] < -0.04
    assert (found["speakers"]["books"], found["speakers"]["n"]) == (12, 6)
    assert min(found["authors"]["q"], found["interaction"]["q"]) > 0.05
    assert "360 turns of speech in 12 books by 6 authors" in study.summary
    assert "speakers is more than chance on gender" in study.summary
    assert "authors is not shown" in study.summary
    deviations = [row["deviation"] for row in rows(study, "deviations")]
    assert deviations == pytest.approx([0.1] * 4, abs=0.01)
    assert rows(study, "matched_deviations")[0]["q"] > 0.05


def test_robustness_by_group_beside_chance(corpus):
    for book in corpus:
        embedding = as_array(current_axes("en")[0].vector)
        span = {"start_char": 0, "end_char": 1}
        for position in range(2):
            book.chunks.create(position=position, text="A man.", embedding=embedding, **span)
    study = run("robustness", group_by="genre", axes="gender", points=30, sample=1)

    noise, rise = rows(study, "by_group", against="smoothing 0.1")
    assert (noise["group"], noise["books"]) == ("Comedy", 6)
    assert noise["median_book_chance_low"] < noise["median_book"] < noise["median_book_chance_high"]
    assert rise["median_book"] > rise["median_book_chance_high"]
    assert rise["q"] < 0.05 < noise["q"]
    assert {row["note"] for row in rows(study, "baselines")} == {"a series is constant"}
    [calibration] = rows(study, "calibration")
    assert calibration["rejected"] < 0.08 < 0.5 < calibration["rejected_by_chunk_shuffle"]
    assert "where chance gives" in study.summary

import numpy as np
import pytest

from analysis.axes.arcs import arc
from analysis.document.language import Pole, Seeds
from analysis.errors import UserError
from annotations.kinds.gender import label_gender
from annotations.models import Book
from narrdb.axes.building import from_words
from narrdb.studies.running import changed_inputs
from tests.books import rerun, who
from tests.studying import rows, run

QUICK = {"bootstraps": 100, "shuffles": 99, "axes": "gender, class"}
COARSE = QUICK | {"points": 20}


def test_mean_arcs_by_collection(corpus):
    study = run("arcs", collections=["late", "Early"], **QUICK)

    late = rows(study, "arcs", group="Late", axis="gender")
    curves = [arc(book.arcs.get(axis__name="gender").scores) for book in corpus[6:]]
    assert [row["mean"] for row in late] == pytest.approx(np.mean(curves, axis=0), abs=1e-4)
    assert all(row["low"] < row["mean"] < row["high"] for row in late)
    [difference] = rows(study, "differences", axis="gender")
    assert (difference["first"], difference["difference"]) == (
        "Early",
        pytest.approx(-0.1, abs=0.01),
    )
    p = {row["group"]: row["p"] for row in rows(study, "shuffle_test", axis="gender")}
    assert p["Late"] == 1 / 32 < 0.05 < p["Early"]


@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("Decade", ["1800s", "1860s"]),
        ("genre", ["Comedy", "tragedy"]),
        ("period", ["before 1850", "from 1850"]),
        ("PRESS", ["=Old <b>", "New"]),
    ],
)
def test_any_column_groups(corpus, by, groups):
    assert [
        row["group"] for row in rows(run("arcs", group_by=by, **COARSE), "levels", axis="class")
    ] == groups


def test_the_seed_fixes_the_numbers(corpus):
    first, second, other = (rows(run("arcs", seed=seed, **COARSE), "arcs") for seed in (1, 1, 2))
    assert first == second != other


def test_what_is_left_out_is_named(corpus):
    corpus[0].arcs.update(scores=[0.1] * 5)
    assert run("arcs", group_by="decade", **COARSE).notes == [
        "The axes' versions: gender 1, class 1.",
        "Left out, as too short for this smoothing, which needs 20 chunks: Book 00.",
        "Books are dated by their year of publication.",
        "Left out, with fewer than 3 books: 1870s (2).",
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"group_by": "year"}, "No group has 3 books"),
        ({"group_by": "colour"}, "No book has a column 'colour'"),
        ({"group_by": "genre", "groups": "farce"}, "the groups are Comedy, tragedy"),
        ({"smoothing": "0,001"}, "needs 1000 chunks"),
        ({"smoothing": "nan"}, "smoothing: Enter a number"),
        ({"bootstraps": 10**6}, "less than or equal to 10000"),
        ({"z_score": "perhaps"}, "Say yes or no"),
        ({"axes": "height"}, "There is no 'height'"),
        ({"books": "nothing"}, "books: No book"),
        ({"colour": 1}, "There is no parameter 'colour'"),
    ],
)
def test_a_bad_question_gets_a_plain_answer(corpus, given, message):
    with pytest.raises(UserError, match=message) as raised:
        run("arcs", **given)
    assert "versions" not in str(raised.value)


def test_a_users_own_period_and_overlapping_groups(corpus):
    for book in corpus:
        book.extra = {"period": "Romantic" if book.year < 1803 else "Romantic; Victorian"}
        book.save()
    study = run("arcs", group_by="period", **COARSE)
    assert len(rows(study, "members", group="Victorian")) == 9
    assert not study.tables.filter(name="differences")


def test_any_version_is_scored_from_the_vectors(book):
    given = {"smoothing": 0.1, "fewest_books": 1, "bootstraps": 20, "shuffles": 20}
    first = run("arcs", axes="class", **given)
    from_words(Seeds("class", Pole("school", ("school",)), Pole("play", ("holiday",))), "en")
    assert changed_inputs(first) == ["the axes"]
    assert rows(run("arcs", axes="class", **given), "levels") != rows(first, "levels")
    assert rows(run("arcs", axes="class@1", **given), "levels") == rows(first, "levels")


def test_robustness_of_the_sample(book):
    study = run("robustness", smoothing=0.1, axes="gender")
    found = {row["against"]: row["median_book"] for row in rows(study, "sensitivity")}
    assert found["first resampled to 500"] > 0.99 > found["smoothing 0"]
    assert found["chunks of 64"] > 0.5
    assert [row["against"] for row in rows(study, "baselines")] == ["VADER", "tf-idf"]
    [calibration] = rows(study, "calibration")
    assert (calibration["rejected"], calibration["note"][:7]) == (None, "too few")


def test_dialogue_follows_corrected_genders(book, analysed, curator):
    analysed(book.text[slice(*book.body)] + " The end.", title="Twin")
    Book.objects.update(author_gender="female", is_sample=False)
    given = {"smoothing": 0.25, "fewest_books": 2, "axes": "gender", "bootstraps": 20}
    before = run("dialogue", **given)
    assert [row["group"] for row in rows(before, "levels")] == [
        "female author, female speaker",
        "female author, male speaker",
    ]
    assert rows(run("dialogue", speakers="window", **given), "agreement", in_force="male")
    assert changed_inputs(before) == []

    label_gender(who(book, "Tom"), "female", user=curator)
    assert changed_inputs(before) == ["the labels"]
    rerun(book)
    assert rows(run("dialogue", **given), "levels") != rows(before, "levels")

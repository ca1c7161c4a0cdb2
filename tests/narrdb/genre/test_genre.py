import re

import pytest

from analysis.errors import UserError
from analysis.genre import doc2vec
from annotations.actions.metadata import add_description
from annotations.arrays import load_arrays, save_arrays
from annotations.models import Book, Description, Study
from narrdb.genre.sample import choose_sample
from narrdb.genre.study import permutation_count
from narrdb.pipeline import jobs
from narrdb.studies import running
from narrdb.studies.kind import Findings, Question
from narrdb.studies.running import changed_inputs
from tests.books import pretend_analysed
from tests.studying import rows

SEA, CRIME = "<b>sea</b>", "constructor"
COPIED = ("start_char", "end_char", "text", "form", "type", "attributes")
STORIES = {
    SEA: "The brave captain sailed the ship across the ocean. He rowed the boat to the island. "
    "The sailors saved him. Tom swam in the sea.",
    CRIME: "The clever detective searched the house in London. He locked the room in the prison. "
    "The police arrested him. Harry hid in the cellar.",
}


def describe(book, author, **columns):
    authors = [{"name": name} for name in author.split(";") if name]
    add_description(book, Description.Origin.EDIT, {"authors": authors, "extra": columns})
    book.refresh_from_db()
    return book


@pytest.fixture
def sample_of(add_text):
    """From "author:class" for each book, the sample and the notes."""

    def choose(*entries, **given):
        books = [
            describe(add_text(f"Story {n}.", title=f"B{n}"), author, genre=genre)
            for n, (author, genre) in enumerate(entry.split(":") for entry in entries)
        ]
        values = running.start("genre", {"fewest_books": 2} | given).parameters
        findings = Findings()
        return choose_sample(Question(books, [], values), findings), " ".join(findings.notes)

    return choose


@pytest.fixture
def shelves(analysed, add_text):
    """Three authors' books on each shelf, and a sea story on none. Two are really analysed."""
    models = {shelf: analysed(text, title=f"Model {len(text)}") for shelf, text in STORIES.items()}
    for number, (shelf, model) in enumerate([*models.items()] * 2 + [("", models[SEA])]):
        book = add_text(model.text + "\n" * (number + 1), title=f"Copy {number}")
        save_arrays(book, "evidence", load_arrays(model, "evidence"))
        for row in model.mentions.values(*COPIED):
            book.mentions.create(**row)
        pretend_analysed(book)
        describe(book, f"Copyist {'ABCDE'[number]}", shelf=shelf)
    return [describe(book, f"Writer {book.slug}", shelf=shelf) for shelf, book in models.items()]


def test_from_the_request_to_the_passages(shelves, client, reader):
    client.force_login(reader)
    parameters = {"group_by": "shelf", "permutations": 99, "doc2vec_words": 10}
    body = {"kind": "genre", "parameters": parameters}
    number = client.post("/api/v1/studies/", body, "application/json").json()["id"]
    jobs.run_job("study", number)
    study = Study.objects.get()
    assert study.status == "done", study.error

    assert [row["accuracy"] for row in rows(study, "accuracy")[:2]] == [1, 1]
    assert [row["books"] for row in rows(study, "confusion")] == [3, 0, 0, 3] * 2
    assert [row["shuffles"] for row in rows(study, "permutation_test")] == [99, 99]
    # Three authors a side can be parted in only ten ways.
    assert [row["p"] for row in rows(study, "permutation_test")] == [None, None]
    assert "6 books by 6 authors" in study.summary
    assert "too few authors for a test" in study.summary
    assert all(row["low"] < 1 == row["high"] for row in rows(study, "accuracy")[:2])
    assert bool(rows(study, "accuracy", model=doc2vec.DOC2VEC)) == doc2vec.is_available()
    sides = {row["word"]: row["coefficient"] for row in rows(study, "pair_coefficients")}
    assert min(sides.values()) < 0 < max(sides.values())
    assert len(rows(study, "pair_weights")) == 8
    assert "ship" in [row["word"] for row in rows(study, "words", genre=SEA, facet="VEH")]
    [suggestion] = rows(study, "suggestions", suggested=SEA, author_known=False)
    assert suggestion["margin"] > 0
    assert Book.objects.get(slug=suggestion["book"]).extra == {}

    passage = rows(study, "passages_2", genre=CRIME, facet="GPE")[0]
    start, end = passage["start_char"], passage["end_char"]
    assert Book.objects.get(slug=passage["book"]).text[start:end] == "London"
    page = client.get(f"/studies/{number}/").text
    assert SEA not in page
    assert client.get(re.search(f'href="([^"]*)\\?at={start}&amp;to={end}"', page)[1]).text
    for chart in study.charts.all():
        drawn = client.get(f"/api/v1/studies/{number}/charts/{chart.name}.svg").getvalue()
        assert b"role-mark" in drawn
    describe(shelves[0], "", shelf=CRIME)
    assert changed_inputs(study) == ["the metadata"]


def test_what_cannot_be_learnt_from_is_left_out(sample_of):
    sample, notes = sample_of(
        *("Verne:sea", "Jules Verne:sea", "Ann Lee:sea", "Ann Lee;Bo Day:crime", "Cy Fox:crime"),
        *("Di Orr:sea;crime", ":sea", "Anonymous:crime", "Ed Poe:verse", "Ed Poe:verse"),
        *("Fay Uhl:rare", "Bo Day:", "Gil Roy:"),
        anonymous="no",
    )
    assert sample.names == ["crime", "sea"]
    assert [book.title for book in sample.books] == ["B3", "B4", "B0", "B1", "B2"]
    joint, fox, verne, jules, lee = sample.authors
    assert joint == lee != verne == jules != fox
    assert sample.has_known_author == [True, False]
    for said in ("several classes: B5", "keeps them): B6; B7", "recognise: verse", "rare (1)"):
        assert said in notes


def test_anonymous_books_are_each_an_author(sample_of):
    sample, _ = sample_of(":a", ":a", ":b", ":b")
    assert len(set(sample.authors)) == 4


def test_one_authors_books_are_each_a_unit(sample_of):
    sample, _ = sample_of("Ann Lee:a", "Ann Lee:a", "Ann Lee:b", "Ann Lee:b", "Ann Lee:")
    assert (len(set(sample.authors)), sample.has_known_author) == (4, [True])


@pytest.mark.parametrize(
    ("entries", "given", "message"),
    [
        (["A:", "B:"], {}, "None of these books has a genre"),
        (["A:x", "B:x", "C:y", "C:y"], {}, "there is only one"),
        (["A:x", "A:x"], {"group_by": "author"}, "never both learnt and tested"),
        ([f"A:{n}.5" for n in range(21)], {}, "21 different numbers"),
        (["A:x"], {"folds": 1}, "One fold leaves nothing"),
        (["A:x"], {"group_by": "mood"}, "No book has a column"),
    ],
)
def test_a_refusal_says_why(sample_of, entries, given, message):
    with pytest.raises(UserError, match=message):
        sample_of(*entries, **given)


@pytest.mark.parametrize(("books", "expected"), [(36, 999), (1000, 400), (3000, 99)])
def test_a_large_corpus_gets_fewer_shuffles(books, expected):
    question, findings = Question([], [], {"permutations": 999}), Findings()
    assert permutation_count(question, books, 5, findings) == expected
    assert bool(findings.notes) == (expected < 999)

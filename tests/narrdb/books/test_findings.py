"""The checks that tell when a book was not read well, and where their findings show."""

import re
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.document.spans import Span
from analysis.document.turns import Turn
from analysis.languages import profile
from analysis.pipeline import find_speech
from analysis.quality import check_reading
from analysis.readers.document import Section
from annotations.kinds.section import rename_section
from annotations.models import Book
from narrdb.pipeline import jobs
from narrdb.sample import STORY
from narrdb.studies import running
from tests.books import rerun

ENGLISH = profile("en")
TEXT = STORY.read_text("utf-8")


def found(text=TEXT, *, turns=None, speakers=None, sections=()):
    """Each finding's kind, and the text that it points to."""
    body = Span(0, len(text))
    turns = find_speech(text, body, ENGLISH) if turns is None else turns
    problems = check_reading(text, body, sections, turns, speakers or range(len(turns)), ENGLISH)
    return {one.kind: text[slice(*one.span)] for one in problems}


def chapters(*numbered):
    ends = [sum(size for _, size in numbered[:count]) for count in range(len(numbered) + 1)]
    return [Section(title, Span(*ends[at : at + 2])) for at, (title, _) in enumerate(numbered)]


def test_a_clean_story_has_no_finding(book):
    assert book.findings == []
    assert found() == {}


def test_marks_without_speech():
    assert found(turns=[]).keys() == {"missed_speech"}


@pytest.mark.parametrize(("others", "kinds"), [(3, {"one_speaker"}), (10, set())])
def test_one_speaker_with_nearly_every_turn(others, kinds):
    turns = [Turn((Span(at, at + 1),)) for at in range(50)]
    speakers = ["Tom"] * others + ["Ann"] * (50 - others)
    assert found("x" * 50, turns=turns, speakers=speakers).keys() == kinds


@pytest.mark.parametrize(
    ("sections", "kinds"),
    [
        (chapters(("I", 50), ("II", 60), ("III", 900), ("IV", 40)), {"uneven_chapters"}),
        (chapters(("I", 50), ("II", 60), ("III", 300), ("IV", 40)), set()),
        (chapters(("Chapter 1", 9), ("Chapter 2", 9), ("Chapter 4", 9)), {"chapter_sequence"}),
        (chapters(("CHAPTER 8. Sad, I Go", 9), ("BOOK II, CHAPTER I", 9), ("II", 9)), set()),
    ],
)
def test_chapters_that_are_uneven_or_out_of_sequence(sections, kinds):
    assert found(sections=sections).keys() == kinds


def test_the_long_s_of_bad_ocr_gives_unknown_words():
    assert found(re.sub(r"s(?=[a-z])", "f", TEXT).replace("th", "tli")).keys() == {"unknown_words"}


def test_a_running_head_is_found_whatever_its_page_number():
    heads = "".join(
        f"\n\nTHE LOW WATER. {page}\n\nAnd on she went {'x' * page}" for page in range(15)
    )
    assert found(TEXT + heads) == {"repeated_line": "THE LOW WATER. 0"}


def test_a_finding_shows_everywhere_until_it_is_mended(db, tmp_path, client, curator):
    prose = "The ferry crossed the river, and nobody on it said a word. " * 60
    (path := tmp_path / "ferry.txt").write_text(
        "".join(f"Chapter {number}\n\n{prose}\n\n" for number in (1, 2, 4, 5))
    )
    call_command("ingest", path, stdout=StringIO(), stderr=(printed := StringIO()))
    book = Book.objects.get()
    start = book.text.index("Chapter 4")
    link = f"{reverse('reader:read', args=[book.slug])}?at={start}"
    assert "“Chapter 4” follows “Chapter 2”" in printed.getvalue()
    assert link in printed.getvalue()

    client.force_login(curator)
    assert link in client.get(reverse("pages:book", args=[book.slug])).text
    (finding,) = client.get("/api/v1/books/").json()["results"][0]["findings"]
    assert (finding["kind"], finding["start_char"]) == ("chapter_sequence", start)
    jobs.run_job("study", (study := running.start("arcs", {"fewest_books": 1})).pk)
    study.refresh_from_db()
    assert study.error == ""
    assert any("not have been read well" in note and book.slug in note for note in study.notes)

    for old, new in (("Chapter 4", "Chapter 3"), ("Chapter 5", "Chapter 4")):
        rename_section(book, book.text.index(old), new, user=curator)
    assert rerun(book).findings == []

from datetime import date
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.readers.files import read_book, read_path

ROOT = Path(__file__).parents[3]
GUTENBERG = ROOT.parent / "shared/data/formats/gutenberg"

PROSE = ("The ferry crossed the river, and nobody on it said a word.\n" * 20).strip()
HEADER = "Title: The Ferry\n\nAuthor: Ann Other\n\nLanguage: English\n\n"
START = "*** START OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***"
END = "*** END OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***"
SMALL_PRINT = "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*"
LICENCE = "These are the terms on which Project Gutenberg gives this file away.\n" * 40
LAST_LINE = "End of Project Gutenberg's The Ferry"


def read(*paragraphs):
    return read_book("book.txt", "\n\n".join(paragraphs).encode())


def body(document):
    return document.text[document.body.start : document.body.end]


def titles(document):
    return [section.title for section in document.sections]


def chapters(*headings):
    return [paragraph for heading in headings for paragraph in (heading, PROSE)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (START, END),
        (START.replace("THE FERRY ", "THE\nFERRY "), f"{LAST_LINE}\n\n{END}"),
        (f"{START}\n\nProduced by a volunteer", f"Transcriber's Notes:\n\nTypos fixed.\n\n{END}"),
        (f"{START}\n\n[Transcriber's note: spelling kept.]", END),
        (f"{START}\n\nTHE FERRY\n\nby Ann Other", END),
        (SMALL_PRINT, LAST_LINE),
        (START, f"{LAST_LINE}\n\n{SMALL_PRINT}"),
    ],
)
def test_gutenberg_wrapping_is_left_out(before, after):
    document = read(HEADER, before, PROSE, after, "Terms of use.")
    assert body(document) == PROSE
    assert (document.title, document.author, document.language) == ("The Ferry", "Ann Other", "en")
    assert document.warnings == ()


@pytest.mark.parametrize(
    "opening",
    [
        "***The Project Gutenberg Etext of The Ferry.***\n    by Ann Other",
        "Project Gutenberg's The Ferry, by Ann Other",
        "THE FERRY\n\nby\n\nAnn Other",
    ],
)
def test_title_and_author_without_fields(opening):
    document = read(opening, PROSE)
    assert (document.title, document.author) == ("The Ferry", "Ann Other")


def test_a_misplaced_marker_widens_the_body():
    document = read(START, "A word.", END, PROSE * 10)
    assert PROSE * 10 in body(document)
    assert "very little" in document.warnings[0]


def test_of_two_books_in_one_file_the_longer_is_read_with_a_warning():
    document = read(START, PROSE, END, LICENCE, START, PROSE * 2, END, LICENCE)
    assert body(document) == PROSE * 2
    assert document.text.count(PROSE) == 3
    assert "part 2 of 2" in document.warnings[0]


def test_a_licence_in_mid_file_is_not_in_the_body():
    document = read(START, PROSE * 4, END, LICENCE, "*** END: FULL LICENSE ***", PROSE * 2)
    assert body(document) == PROSE * 4
    assert f"{len(PROSE * 2) + 2:,} characters are left out" in document.warnings[0]


def test_small_print_after_a_short_header_is_not_the_book():
    document = read("The Project Gutenberg Etext of The Ferry", LICENCE, SMALL_PRINT, PROSE)
    assert body(document) == PROSE
    assert document.warnings == ()


@pytest.mark.parametrize(
    ("line", "released"),
    [
        ("Release date: June 27, 2008 [eBook #12]", date(2008, 6, 27)),
        ("Release Date: March, 2000 [EBook #12]", date(2000, 3, 1)),
        ("January, 1994  [Etext #12]", date(1994, 1, 1)),
    ],
)
def test_a_release_date_is_never_the_year_of_publication(line, released):
    metadata = read(HEADER, line, START, PROSE, END).metadata
    assert (metadata.year, metadata.released, metadata.gutenberg_id) == (None, released, 12)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_line_ends_give_one_document(encoding, line_end):
    text = "\n\n".join([HEADER, START, *chapters("CHAPTER I. Café", "CHAPTER II. Noël"), END])
    saved = text.replace("\n", line_end).encode(encoding)
    assert read_book("book.txt", saved) == read(text)


def test_titles_in_a_list_of_contents_are_chapters():
    names = ["The Fog", "A Late Boat", "Home"]
    document = read("Contents", "\n".join(names), *chapters(*names))
    assert titles(document) == names
    assert body(document).startswith("The Fog\n\nThe ferry")


@pytest.mark.parametrize("text", ["Hi", "\nA TITLE\n\nIt rained.\n", "Produced by fear, he ran."])
def test_with_nothing_recognised_the_body_is_everything(text):
    document = read(text)
    assert (body(document), document.sections) == (text, ())


@pytest.mark.parametrize(
    "headings",
    [
        ["CHAPTER I.", "CHAPTER II. The Bank", "CHAPTER THE LAST"],
        ["Chapter Twenty", "Chapter Twenty-One"],
        ["Stave 1: Fog", "Stave 2: Frost"],
        ["I", "II", "IV"],
        ["I. Fog", "II Frost"],
        ["1", "2", "3"],
        ["Letter 1", "Letter 2", "Chapter 1"],
        ["PROLOGUE", "CHAPITRE PREMIER", "CHAPITRE DEUXIÈME", "ÉPILOGUE"],
        ["PART ONE", "PART TWO"],
        ["CHAPTER I", "CHAPTER II", "III. Thaw"],
    ],
)
def test_heading_styles(headings):
    document = read(*chapters(*headings))
    assert titles(document) == headings
    assert [section.span.start for section in document.sections] == [
        document.text.index(f"{heading}\n") for heading in headings
    ]


@pytest.mark.parametrize("part", ["BOOK ONE|BOOK TWO", "PREMIÈRE PARTIE|DEUXIÈME PARTIE"])
def test_parts_name_chapters_whose_numbers_restart(part):
    one, two = part.split("|")
    document = read(one, *chapters("I", "II"), two, *chapters("I", "II"))
    assert titles(document) == [f"{one}, I", f"{one}, II", f"{two}, I", f"{two}, II"]
    assert document.sections[2].span.start == document.text.index(two)


def test_a_title_below_its_heading():
    document = read(*chapters("CHAPTER I\n\nI GO TO SEA", "CHAPTER II\n\nConclusion"))
    assert titles(document) == ["CHAPTER I. I GO TO SEA", "CHAPTER II. Conclusion"]


@pytest.mark.parametrize(
    "intruder",
    [
        "Chapter 3 was the worst of them.",
        "She read as far as the\nchapter 3.",
        f"I\n\n{PROSE}\n\nII",
        "LETTER I",
        f"BOOK II. (Barges).--These are the slowest of all the craft on the\n{PROSE}",
    ],
    ids=["sentence", "wrapped", "subsections", "letter", "paragraph"],
)
def test_what_is_not_a_chapter(intruder):
    document = read("CHAPTER I", PROSE, intruder, PROSE, "CHAPTER II", PROSE)
    assert titles(document) == ["CHAPTER I", "CHAPTER II"]


def test_notes_that_cite_chapters_are_not_chapters():
    headings = [f"Chapter {number}" for number in (1, 2, 3, 4, 2, 6, 7)]
    assert titles(read(*chapters(*headings, "Chapter 2:", "Chapter 4:"))) == headings


def test_a_numbered_list_is_not_chapters():
    assert read(PROSE, "1. Rope", "2. Tar", "3. Oars", PROSE).sections == ()


@pytest.mark.parametrize(
    "contents",
    [
        "CHAPTER I. Fog\nCHAPTER II. Frost\nCHAPTER III. Thaw",
        "Chapter I\n\nChapter II\n\nChapter III",
        "  1. Fog ..... 1\n  2. Frost ... 9\n  3. Thaw .... 20",
    ],
)
@pytest.mark.parametrize("preface", [[], ["PREFACE\n\n" + PROSE]], ids=["alone", "with preface"])
def test_contents_are_left_out_and_a_preface_is_kept(contents, preface):
    headings = ["CHAPTER I", "CHAPTER II", "CHAPTER III"]
    story = [*preface, *chapters(*headings)]
    document = read("THE FERRY", "CONTENTS", contents, *story)
    assert titles(document) == headings
    assert body(document).endswith("\n\n".join(chapters(*headings)))
    assert body(document).count(PROSE) == len(preface) + len(headings)
    assert contents not in body(document)
    assert len(body(document)) <= len("\n\n".join(story))


def test_contents_at_the_end_are_not_chapters():
    document = read(*chapters("I", "II", "III"), "TABLE", "I", "II", "III")
    assert titles(document) == ["I", "II", "III"]


@pytest.mark.parametrize(
    "opening", ["“Tom!”", "It rained.", PROSE], ids=["speech", "short", "long"]
)
def test_text_before_the_first_heading_is_kept(opening):
    assert body(read(opening, *chapters("CHAPTER II"))).startswith(opening)


PIECES = [START, END, SMALL_PRINT, LAST_LINE, HEADER, PROSE, "Produced by X", "CONTENTS", "by"]
PIECES += ["I", "II", "  III. Thaw", "İ", "ſix", "CHAPTER I", "Chapter 2", "BOOK ONE", "PART II"]
PIECES += ["PROLOGUE", "Transcriber's note", "“Oh!”", "_", " ", ""]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=16), st.sampled_from(["\n", "\n\n", " "]))
def test_sections_tile_the_end_of_a_body_that_is_never_empty(pieces, divider):
    text = divider.join([*pieces, "Fin"])
    document = read(text)
    spans = [section.span for section in document.sections]
    assert document.text == text
    assert body(document).strip()
    assert all(document.body.covers(span) and span.start < span.end for span in spans)
    assert all(first.end == second.start for first, second in pairwise(spans))


def test_the_sample_story():
    document = read_path(ROOT / "narrdb/sample/story.txt")
    assert titles(document) == ["CHAPTER I", "CHAPTER II", "CHAPTER III", "CHAPTER IV"]
    assert body(document).startswith("CHAPTER I\n")


@pytest.mark.skipif(not GUTENBERG.is_dir(), reason="needs the shared Project Gutenberg samples")
@pytest.mark.parametrize(
    ("name", "title", "author", "count"),
    [
        ("alice_pg11", "Alice's Adventures in Wonderland", "Lewis Carroll", 12),
        ("christmas-carol_carol10", "A Christmas Carol", "Charles Dickens", 5),
        ("importance-of-being-earnest_844", "The Importance of Being Earnest", "Oscar Wilde", 3),
        ("lady-susan_946", "Lady Susan", "Jane Austen", 42),
        ("madame-bovary_14155-8", "Madame Bovary", "Gustave Flaubert", 35),
        ("portrait-of-a-lady-1_2833-0", "The Portrait of a Lady", "Henry James", 27),
        (
            "portrait-of-the-artist_4217-0",
            "A Portrait of the Artist as a Young Man",
            "James Joyce",
            5,
        ),
        ("sign-of-the-four_2097", "The Sign of the Four", "Arthur Conan Doyle", 12),
        ("tour-du-monde_800-8", "Le Tour du Monde en 80 Jours", "Jules Verne", 37),
        ("war-and-peace_2600-0", "War and Peace", "Leo Tolstoy", 365),
    ],
)
def test_real_gutenberg_files(name, title, author, count):
    document = read_path(GUTENBERG / f"{name}.txt")
    assert (document.title, document.author, len(document.sections)) == (title, author, count)
    assert "gutenberg" not in body(document).lower()
    assert document.warnings == ()

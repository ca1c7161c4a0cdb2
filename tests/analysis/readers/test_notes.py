"""Notes, captions, lists of contents and a publisher's pages, in plain text."""

import random

import pytest

from analysis.readers.files import read_book
from tests.analysis.readers.samples import body, prose, skipped, titles

STORY = prose(random.Random(0), sentences=30)


def read(*paragraphs):
    return read_book("book.txt", "\n\n".join(paragraphs).encode(), language="en")


def in_a_chapter(passage):
    return read("CHAPTER I", STORY, passage, "CHAPTER II", STORY)


@pytest.mark.parametrize(
    ("passage", "notes"),
    [
        (
            "A cask[1] fell.\n\n[Footnote 1: Of\n\n[sic] oak.]",
            ["[1]", "[Footnote 1: Of [sic] oak.]"],
        ),
        ("A cask[A] fell.\n\n[A] Of oak.\n\nIt broke.", ["[A]", "[A] Of oak."]),
        ("A cask* fell.\n\n  * Of oak.\n\nIt broke.", ["*", "* Of oak."]),
        ("A cask{3} fell.\n\nFOOTNOTES:\n\n{3} Of oak.", ["{3}", "FOOTNOTES: {3} Of oak."]),
        ("NOTES\n\n1. Of oak.\n\n2. Of ash.", ["NOTES 1. Of oak. 2. Of ash."]),
        ("Footnotes\n\n[1] Of oak.\n\nIt broke.", ["Footnotes [1] Of oak."]),
        ("A/N: Thanks for reading!\n\nIt broke.", ["A/N: Thanks for reading!"]),
        ("It broke (A/N: sorry!) in two.", ["(A/N: sorry!)"]),
        ("Author’s Note\n\nSorry.\n\nBye.\n\n***\n\nIt broke.", ["Author’s Note Sorry. Bye."]),
        ("AUTHOR'S NOTE:\n\nSorry.\n\nMore soon.", ["AUTHOR'S NOTE: Sorry. More soon."]),
        ("It [Transcriber's note: sic] broke.", ["[Transcriber's note: sic]"]),
        # What follows is the story.
        ("NOTES\n\n1. Ask the cook.\n\n2. Find the key.\n\nSo he wrote.", []),
        ("It was *very* odd.\n\n*Bang!* went the door.\n\n* * *\n\nIt shut.", []),
        ("She packed:\n\n* Rope\n\n* Tar", []),
        ("[T]he cask [Picture it!] held H_{2}O.", []),
        ("[Illustration: never closed\n\nIt broke.", []),
        ("Author's notes were all that he read.", []),
    ],
)
def test_notes(passage, notes):
    document = in_a_chapter(passage)
    assert skipped(document) == [("note", note) for note in notes]
    assert titles(document) == ["CHAPTER I", "CHAPTER II"]


def test_an_authors_note_under_a_heading_leaves_the_chapter():
    document = read("Chapter 1", "Author's Note", "Sorry.", STORY, "Chapter 2", STORY)
    assert skipped(document) == [("note", "Author's Note Sorry.")]


def test_a_note_at_the_foot_of_a_scanned_page():
    page = f"{STORY} It was the\n* Of oak.\n\n## p. 2 (#9) {'#' * 40}\n\nlast cask."
    assert [reason for reason, _ in skipped(read(page))] == ["note", "page_number"]


def test_captions_are_skipped_but_not_a_heading_inside_one():
    document = read(
        "CHAPTER I", "[Illustration: FOG]", STORY, "[Illustration:\n\nCHAPTER II.]", STORY
    )
    assert titles(document) == ["CHAPTER I", "CHAPTER II."]
    assert skipped(document) == [("caption", "[Illustration: FOG]"), ("caption", "[Illustration:")]


def test_contents_after_a_preface():
    contents = "CONTENTS\n\nI. Fog\nII. Frost\nIII. Thaw"
    document = read("PREFACE", STORY, contents, "I", STORY, "II", STORY, "III", STORY)
    assert body(document).startswith("PREFACE")
    assert skipped(document) == [("contents", " ".join(contents.split()))]


@pytest.mark.parametrize(
    "front",
    [
        "Copyright © 2020 Ada Penn. All rights reserved.\n\nFor my mother, who asked for it.",
        "This is a work of fiction. Any likeness to the living is by chance.",
        "Dedication\n\nIt is for the crew.\n\nAcknowledgements\n\nI thank my agent.\n\nAnd my cat.",
        "Ada Penn\n1 Example Row\n\nabout 2,000 words\n\nLOW WATER",
        "This is a digital copy of a book that was kept.\n\nSee it at http://books.google.com/",
    ],
)
@pytest.mark.parametrize(
    "back", ["ACKNOWLEDGMENTS\n\nI thank my agent.", "About the Author\n\nShe has two dogs.\n"]
)
def test_a_publishers_pages_are_outside_the_body(front, back):
    story = ["Chapter 1", STORY, "Chapter 2", STORY]
    assert body(read(front, *story, back)) == "\n\n".join(story)


@pytest.mark.parametrize(
    "ending",
    [
        ["Chapter 3", "Dedication", "She stayed."],
        ["Credits", "She stayed.", "Chapter 3", "She left."],
        ["About the Author", "“Who is he?”", "“Nobody.”"],
    ],
)
def test_a_part_of_the_story_may_have_such_a_title(ending):
    assert body(read("Chapter 1", STORY, "Chapter 2", STORY, *ending)).endswith(ending[-1])

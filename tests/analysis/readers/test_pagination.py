"""Running heads, page numbers and signatures, as scans and converters leave them."""

import random
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.readers.document import SKIP_REASONS, blanked
from analysis.readers.files import read_book
from tests.analysis.readers.samples import body, prose, skipped, titles


def read(text):
    return read_book("book.txt", text.encode(), language="en")


def printed(headings, page_break, *, lines=12):
    """A book with `page_break(number, chapter)` between its pages, and its story's words."""
    rows, chance = [], random.Random(0)
    for chapter, heading in enumerate(headings):
        story = textwrap.wrap(prose(chance, sentences=40 + 20 * (chapter % 3)), 56)
        rows += [(chapter, f"\n{heading}\n\n{story[0]}"), *((chapter, row) for row in story[1:])]
    text = ""
    for index, (chapter, row) in enumerate(rows):
        if index and not index % lines:
            text += page_break(index // lines + 1, chapter)
        text += f"{row}\n"
    return text, " ".join(row for _, row in rows).split()


def alternating(number, chapter):
    right = ["THE FOG.", "A LATE BOAT.", "HOME AGAIN."][chapter]
    return f"\n{right} {number}\n\n" if number % 2 else f"\n{number} LOW WATER.\n\n"


def misread(number, _):
    head = {5: "LOW WATEE. 5", 8: "S8 LOW WAIER.", 11: "LOW WATER. 1l"}
    return f"\n{head.get(number, f'LOW WATER. {number}')}\n\n"


BREAKS = {
    "alternating heads": alternating,
    "misread heads": misread,
    "the chapter as head": lambda n, chapter: f"\nCHAPTER {'I' * (chapter + 1)}. {n}\n\n",
    "bare": lambda n, _: f"\n{n}\n\n",
    "bare, with no blank lines": lambda n, _: f"{n}\n",
    "dashed": lambda n, _: f"\n- {n} -\n\n",
    "bracketed": lambda n, _: f"\n[{n}]\n\n",
    "page of pages": lambda n, _: f"\nPage {n} of 30\n\n",
    "Gutenberg": lambda n, _: f"[Pg {n}] ",
    "form feeds": lambda n, _: f"\n{n - 1}\n\n\f{n} A tale of the ferry\n",
    "HathiTrust": lambda n, _: f"\n## p. {n} (#{n + 8}) {'#' * 40}\n\n{n} LOW WATER\n",
    "Google": lambda n, _: f"\nDigitized by VjOOQ IC\n\n\n{n} LOW WATER.\n\n",
    "signatures": lambda n, chapter: (
        {3: "\nVOL. I. B\n", 5: "\nB 2\n"}.get(n, "") + alternating(n, chapter)
    ),
}


@pytest.mark.parametrize("kind", BREAKS)
@pytest.mark.parametrize("headings", [["CHAPTER I.", "CHAPTER II.", "CHAPTER III."], list("123")])
def test_the_pages_go_and_the_chapters_stay(kind, headings):
    text, words = printed(headings, BREAKS[kind])
    document = read(text)
    assert titles(document) == headings
    assert blanked(text, document.skipped).split() == words


def test_a_break_is_one_span_even_with_doubled_spaces():
    text, _ = printed(["CHAPTER I.", "CHAPTER II.", "CHAPTEE IIL"], BREAKS["signatures"])
    document = read(text.replace(" ", "  ").replace("\n", " \n"))
    assert len(document.sections) == 3
    assert skipped(document)[:2] == [
        ("running_head", "2 LOW WATER."),
        ("running_head", "VOL. I. B THE FOG. 3"),
    ]


def test_a_chapters_title_stays_where_it_is_its_heading():
    names = ["THE FOG", "A LATE BOAT", "HOME AGAIN"]
    text, words = printed(names, lambda n, chapter: f"\n{n}\n\n{names[chapter]}\n\n")
    assert blanked(text, read(text).skipped).split() == words


@pytest.mark.parametrize(
    "headings",
    [
        ["1", "2", "3", "4", "5"],
        ["1 FOG", "2 FROST", "3 THAW", "4 FLOOD", "5 CALM"],
        ["Episode 1", "Episode 2: Frost", "Episode 3"],
        ["DAY 1", "DAY 3", "DAY 7", "DAY 9"],
        ["Instalment One", "Instalment Two"],
        ["Arc 1.1", "Arc 1.2", "Arc 2.1"],
        ["THE FIRST NIGHT", "THE SECOND NIGHT"],
    ],
)
def test_short_chapters_of_one_length_are_not_pages(headings):
    story = prose(random.Random(0), sentences=20)
    document = read("\n\n".join(f"{heading}\n\n{story}" for heading in headings))
    assert (titles(document), document.skipped) == (headings, ())


def test_arcs_hold_episodes_and_chapters_hold_days():
    story = prose(random.Random(0), sentences=20)
    arcs = (f"Arc {n}\n\nEpisode 1\n\n{story}\n\nEpisode 2\n\n{story}" for n in (1, 2))
    assert titles(read("\n\n".join(arcs)))[1:3] == ["Arc 1, Episode 2", "Arc 2, Episode 1"]
    days = (f"Chapter {n}\n\n{story}\n\nDay {n}\n\n{story}" for n in (1, 2))
    assert titles(read("\n\n".join(days))) == ["Chapter 1", "Chapter 2"]


@pytest.mark.parametrize(
    "lines",
    [
        ["2 MAY", "4 MAY", "6 MAY", "8 MAY"],
        ["8 DAYS LATER", "10 DAYS LATER", "12 DAYS LATER"],
        ["The card said\n\n    221 BAKER STREET\n\nand nothing more."],
        ["1 WITCH.", "2 WITCH.", "3 WITCH."] * 3,
    ],
    ids=["dates", "times", "a sign", "speakers"],
)
def test_what_only_looks_like_a_head(lines):
    story = prose(random.Random(0), sentences=10)
    assert read("\n\n".join(f"{story}\n\n{line}\n\n{story}" for line in lines)).skipped == ()


@pytest.mark.parametrize(
    "pages",
    [
        ["{} He gave it to", "THE HARBOUR LIGHT. 15", "Margaret. {}"],
        ["{}", "VOL. II. C", "{}"],
        ["{}", "BOOK I. 14", "{}", "BOOK II. 31", "{}"],
        ["{}", "6 LOW WATER.", "{}", "31 LOW WATER.", "{}"],
        ["{}", "1", "{} {}", "2", "{}", "3"],
    ],
)
def test_an_excerpt_of_a_few_pages(pages):
    story = textwrap.fill(prose(random.Random(0), sentences=6), 56)
    document = read("\n\n".join(page.replace("{}", story) for page in pages))
    assert [words for _, words in skipped(document)] == pages[1::2]
    assert document.sections == ()


def test_a_scan_without_its_librarys_pages():
    text, _ = printed(["CHAPTER I.", "CHAPTER II.", "CHAPTER III."], BREAKS["HathiTrust"])
    header = (
        "This file was downloaded from HathiTrust Digital Library.\n\n"
        "Title:     Low water : a novel / by Ada Penn.\nAuthor:    Penn, Ada, 1820-1890.\n\n"
        f"We have determined this work to be in the public domain.\n\n## p. (#1) {'#' * 40}\n"
    )
    document = read(f"{header}{text}\nTHE END.\n\nPRINTED BY A. SMITH\n\nDATE DUE\n")
    assert (document.title, document.author) == ("Low water : a novel", "Ada Penn")
    assert body(document).startswith("CHAPTER I.")
    assert body(document).endswith("THE END.")


def test_a_speech_in_a_play_goes_on_over_the_page():
    story = textwrap.fill(prose(random.Random(0), sentences=6), 56)
    pages = (
        f"ANNA. {story}\n\nBORIS. I would {'not ' * n}trust the\n\n{n} LOW WATER.\n\nwind today."
        for n in range(2, 8)
    )
    document = read("ACT I\n\n" + "\n\n".join(pages))
    assert [speech.speaker for speech in document.script.speeches] == ["Anna", "Boris"] * 6
    assert [reason for reason, _ in skipped(document)] == ["running_head"] * 6
    last = document.script.speeches[-1].stretches[-1]
    assert document.text[: last.end].endswith("wind today.")


PIECES = ["1", "2", "3", "4 LOW WATER.", "BOOK II. 5", "VOL. I. B", "\f", "[Pg 7]", "CHAPTER I"]
PIECES += ["Chapter 2", "it ran on and", prose(random.Random(0), sentences=4), "word[1]", "so.*"]
PIECES += ["[1] A note.", "* A note.", "FOOTNOTES:", "[Illustration: X]", "[Footnote 1: a", "]"]
PIECES += ["A/N: hi", "Author's Note", "Contents", "About the Author", "Digitized by", "***", ""]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=24), st.sampled_from(["\n", "\n\n", " "]))
def test_skips_are_in_order_and_inside_the_body(pieces, divider):
    text = divider.join([*pieces, "Fin"])
    document = read(text)
    spans = [skip.span for skip in document.skipped]
    assert document.text == text
    assert len(blanked(text, document.skipped)) == len(text)
    assert all(document.body.covers(span) and span.start < span.end for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))
    assert all(skip.reason in SKIP_REASONS for skip in document.skipped)
    assert all(document.body.covers(section.span) for section in document.sections)
    assert body(document).strip()

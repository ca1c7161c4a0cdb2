"""Files as their sources make them, and ordinary books that only resemble those."""

import pytest

from analysis.readers.files import read_book
from tests.analysis.readers.samples import PROSE, body, epub, page, titles, zipped

CHAPTER = f"<p>{PROSE}</p>" * 16


def html(content, title="Low Water"):
    return read_book("a.html", page(content, f"<title>{title}</title>").encode())


def chapters(*names):
    return "".join(f"<h2>{name}</h2>{CHAPTER}" for name in names)


@pytest.mark.parametrize("name", ["Notes", "Credits", "Cover", "Footnotes", "Books from London"])
def test_a_chapter_at_either_end_may_have_the_title_of_a_publishers_page(name):
    names = [name, "Sand", "Tide", "Chapel", name]
    assert titles(html(chapters(*names))) == names


@pytest.mark.parametrize(
    "content",
    [
        "".join(
            f'<section id="{name.lower()}">{chapters(name)}</section>'
            for name in ("Sand", "Menu", "Index", "Comments")
        ),
        f'<div class="layout sidebar">{CHAPTER}</div><p>Good night.</p>',
        f'{CHAPTER}<div class="advertisement"><p>{PROSE}</p></div>{CHAPTER}',
        f'{CHAPTER}<div class="entry-text"><p>Dear diary.</p></div>{CHAPTER}',
        f"<h2>Sand</h2><p>It had no ISBN. {PROSE}</p>{chapters('Tide', 'Chapel')}",
        f"{chapters('Sand', 'Tide', 'Chapel')}<p>© 2019 Ada Penn</p>",
    ],
)
def test_no_story_is_lost_to_a_name_or_a_word(content):
    document = html(content)
    assert body(document).count(PROSE) == content.count(PROSE)
    assert not document.skipped


@pytest.mark.parametrize(
    ("content", "title"),
    [
        (
            (
                '<h2>Low Water</h2><span>by</span><h3><a href="/profile/5">salt</a></h3>'
                f'<h1>1. Sand</h1><div class="chapter-content">{CHAPTER}</div><p>Vote</p>'
            ),
            "1. Sand - Low Water | Serials",
        ),
        (
            (
                '<h2>Low Water</h2><span class="author">by salt</span><article><p>Vote</p>'
                f'<div class="panel-reading"><pre>{CHAPTER}</pre></div></article>'
            ),
            "Low Water - Chapter 1 - Stories",
        ),
        (
            (
                f'<h1>Low Water</h1><p>par <a href="/auteur/1">salt</a></p>{CHAPTER}'
                '<div id="commentaires">Vote</div><footer>Vote</footer>'
            ),
            "Low Water - Fanfics",
        ),
    ],
)
def test_a_sites_page_gives_the_storys_own_names(content, title):
    document = html(content, title)
    assert (document.title, document.author) == ("Low Water", "salt")
    assert "Vote" not in document.masked[slice(*document.body)]


def test_a_number_that_is_linked_close_against_a_word_is_a_note_mark():
    first = f'<p>A firkin<a href="n.xhtml#n1">1</a> stood there.</p>{CHAPTER}'
    document = read_book("a.epub", epub({"a": first, "n": '<p id="n1">1. A cask.</p>'}))
    assert [document.text[slice(*span)] for span, _ in document.skipped] == ["1"]
    assert "cask" not in body(document)


@pytest.mark.parametrize(
    "names",
    [
        ["Chapter Zero", "Chapter One", "Chapter Two"],
        ["0", "1", "2"],
        *(
            [style.format(number) for number in (1, 2, 3)]
            for style in ("Ep. {}", "Ch. {}", "EPISODE #{}", "Season 1, Episode {}", "Entry {}")
        ),
    ],
)
def test_headings_of_serials_and_from_zero(names):
    text = "".join(f"{name}\n\n" + f"{PROSE}\n\n" * 3 for name in names)
    assert titles(read_book("a.txt", text.encode())) == names


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        (["Ada Penn", "80k words", "Tides", "A Novel", "by Ada Penn"], ("Tides", "Ada Penn")),
        (["Ada Penn", "ada@example.org", "Tides", "by", "Ada Penn"], ("Tides", "Ada Penn")),
        (["She wrote 500 words.", "It rained.", "By Christmas it was over"], ("A", "")),
    ],
)
def test_a_manuscripts_first_page_is_told_from_an_opening(lines, names):
    content = "".join(f"<p><r><t>{line}</t></r></p>" for line in [*lines, PROSE, PROSE * 5])
    document = read_book("a.docx", zipped({"word/document.xml": f"<document>{content}</document>"}))
    assert (document.title, document.author) == names


def test_markdown_has_a_byline_footnotes_and_pictures():
    text = f"# Tides\n\n*by Ada Penn*\n\n{PROSE}[^1]\n\n![Sand](a.png)\n\n[^1]: So.\n\n{PROSE}\n"
    document = read_book("a.md", text.encode())
    assert document.author == "Ada Penn"
    assert [text[slice(*span)] for span, _ in document.skipped] == [
        "[^1]",
        "![Sand](a.png)",
        "[^1]: So.",
    ]


def test_a_fountain_title_may_stand_below_a_gap():
    text = "Title:\n\n    TIDES\n\nGenre: Drama\n\nAuthor: Ada Penn\n\nINT. SHED\n\nIVY\nHere.\n"
    document = read_book("a.fountain", text.encode())
    assert (document.title, document.author) == ("TIDES", "Ada Penn")


@pytest.mark.parametrize("mark", ".-")
def test_a_scenes_number_may_give_its_act(mark):
    talk = "IVY.\nShut the door, will you?\n\nBO.\nIt is shut already.\n\n" * 3
    numbers = [(1, 1), (1, 2), (2, 1)]
    text = "".join(f"Scene {act}{mark}{scene}\n\n{talk}" for act, scene in numbers)
    expected = [f"Act {act}, Scene {scene}" for act, scene in numbers]
    assert titles(read_book("a.txt", text.encode())) == expected


def test_a_heading_stays_below_a_running_head_that_repeats_it():
    line = "and the tide went on rising over the sand and the"
    pages = [f"{line}\n" * 9 + f"\nLETTER II. {number}\n\n" for number in range(2, 9)]
    pages[2] = f"sea.\n\nLETTER II.\n\nThen it rained\n{pages[2]}"
    pages[5] += "sea.\n\nVOL. III. — 3\n\nThen it rained\n"
    text = f"LETTER I.\n\nThen it rained\n{''.join(pages)}sea.\n"
    assert titles(read_book("a.txt", text.encode())) == ["LETTER I.", "LETTER II."]

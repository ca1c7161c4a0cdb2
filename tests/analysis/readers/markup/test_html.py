import pytest

from analysis.readers.files import read_book
from tests.analysis.readers.samples import PROSE, body, page, titles


def read(content, head=""):
    return read_book("book.html", page(content, head).encode())


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (
            "<p>It <i>rai</i>ned\n  &amp; blew.<p>Hard&nbsp;&#8212; so.",
            "It rained & blew.\n\nHard — so.",
        ),
        ("<p>One line,<br>and another.</p>", "One line,\nand another."),
        ('<p>It <span class="pagenum">[Pg 12]</span>rai&shy;ned.</p>', "It rained."),
        ('<p class="pagebreak">It rained all day.</p>', "It rained all day."),
        ('<p><img alt="I" src="i.png">t rained.</p>', "It rained."),
        ("<script>go()</script><p hidden>No.</p><p>It rained.<!-- no --></p>", "It rained."),
        ("<p>It rained.</p><pre>a   b\n  c</pre>", "It rained.\n\na   b\n  c"),
        ("<p>It rained.</p></body></html><p>And blew.</p>", "It rained.\n\nAnd blew."),
    ],
)
def test_the_text_is_what_a_browser_shows(content, text):
    assert read(content).text == text


def test_headings_give_the_title_and_the_chapters():
    document = read(
        '<h1>The Ferry</h1><h2>Contents</h2><p><a href="#a">Fog</a></p><p><a href="#b">Rain</a></p>'
        f"<h2>CHAPTER I</h2><h3>Fog</h3><p>{PROSE}</p><h2>CHAPTER II<br>Rain</h2><p>{PROSE}</p>",
        head='<meta name="author" content="Ann Other">',
    )
    assert (document.title, document.author) == ("The Ferry", "Ann Other")
    assert titles(document) == ["CHAPTER I. Fog", "CHAPTER II. Rain"]
    assert body(document).startswith("CHAPTER I\n")


def test_notes_are_kept_after_the_body():
    document = read(f'<p>{PROSE}</p><div class="footnote"><p>A note.</p></div><p>{PROSE}</p>')
    assert body(document) == f"{PROSE}\n\n{PROSE}"
    assert document.text.endswith("A note.")


def test_a_book_marked_as_notes_is_read_with_a_warning():
    document = read("<p>Hello.</p>" + f'<p class="footnote">{PROSE}</p>' * 500)
    assert body(document).count(PROSE) == 500
    assert "Nearly all" in document.warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_page_is_known_by_its_content_in_any_encoding(encoding):
    data = '\n<!DOCTYPE html><meta charset="koi8-r"><p>“Café”'.encode(encoding)
    assert read_book("book.txt", data).text == "“Café”"

"""What holds whatever the format."""

from contextlib import suppress
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.readers.document import ReadError
from analysis.readers.files import read_book, read_path
from tests.analysis.readers.samples import PROSE, body, docx, epub, page, run, tei, titles

WORDS = st.sampled_from(["rain", "café", "a<b", "&amp;", "“so”", "𝔞", "'tis", "x&y"])
PARAGRAPHS = st.lists(WORDS, min_size=1, max_size=6).map(lambda words: f"It was {' '.join(words)}.")
BOOKS = st.lists(st.lists(PARAGRAPHS, min_size=1, max_size=3), min_size=2, max_size=4)


def copies(chapters):
    """One book in each format that narrdb turns into text."""
    named = {f"Chapter {n}": list(map(escape, each)) for n, each in enumerate(chapters, start=1)}
    marked = {title: "".join(f"<p>{p}</p>" for p in each) for title, each in named.items()}
    pages = {title[-1]: f"<h2>{title}</h2>{text}" for title, text in marked.items()}
    divisions = (f'<div type="chapter"><head>{h}</head>{text}</div>' for h, text in marked.items())
    styled = [
        paragraph
        for title, each in named.items()
        for paragraph in [("Heading1", run(title)), *(("", run(p)) for p in each)]
    ]
    return {
        "a.html": page("".join(pages.values())).encode(),
        "a.epub": epub(pages),
        "a.xml": tei(f"<body>{''.join(divisions)}</body>"),
        "a.docx": docx(styled),
    }


@settings(max_examples=30)
@given(BOOKS)
def test_every_format_gives_the_same_text_and_chapters(chapters):
    texts = ["\n\n".join([f"Chapter {n}", *each]) for n, each in enumerate(chapters, start=1)]
    for name, data in copies(chapters).items():
        document = read_book(name, data, language="en")
        assert body(document) == document.text == "\n\n".join(texts)
        assert [document.text[slice(*each.span)].strip() for each in document.sections] == texts


@given(st.sampled_from(sorted(copies([[PROSE], [PROSE]]).items())), st.data())
def test_a_damaged_file_is_refused_or_read_with_offsets_in_its_text(file, draws):
    name, data = file
    start = draws.draw(st.integers(0, len(data)))
    damaged = data[:start] + draws.draw(st.binary(max_size=4)) + data[start + 4 :]
    with suppress(ReadError):
        document = read_book(name, damaged, language="en")
        assert 0 <= document.body.start < document.body.end <= len(document.text)
        assert all(document.body.covers(section.span) for section in document.sections)
        assert "\0" not in document.text


@pytest.mark.parametrize(
    ("name", "count", "opening"),
    [
        ("gutenberg/alice_pg11.txt", 12, "CHAPTER I."),
        ("epub/pg11-alice.epub", 12, "CHAPTER I."),
        ("tei/ENG18652_Carroll.xml", 12, "CHAPTER I."),
        ("tei/ENG18900_Doyle.xml", 12, "CHAPTER I."),
        ("tei/FRA04002_Verne.xml", 19, "I"),
        ("gutenberg/lady-susan_946-h.htm", 42, "I"),
        ("epub/idpf-moby-dick.epub", 136, "Chapter 1."),
        ("epub/se-jack-london_the-call-of-the-wild.epub", 7, "I:"),
    ],
)
def test_chapters_of_real_books(shared, name, count, opening):
    document = read_path(shared / "data/formats" / name)
    assert (len(document.sections), document.form, document.warnings) == (count, "prose", ())
    assert titles(document)[0].startswith(opening)


@pytest.mark.parametrize(
    "pattern", ["formats/gutenberg/*", "formats/epub/*", "formats/tei/*", "shakespeare/**/*.txt"]
)
def test_no_real_body_holds_a_licence_or_an_imprint(shared, pattern):
    paths = [
        path for path in (shared / "data").glob(pattern) if path.suffix not in (".csv", ".rdf")
    ]
    assert paths
    for path in paths:
        text = body(read_path(path, language="en")).lower()
        marks = ["gutenberg", "small print!", "electronic work", "standard ebooks"]
        assert [mark for mark in marks if mark in text] == [], path.name

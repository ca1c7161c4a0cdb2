import random
import re
import textwrap
from contextlib import suppress
from html import escape
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfWriter

from analysis.document.spans import paragraphs, readable
from analysis.readers.document import ReadError
from analysis.readers.files import read_book, read_path, unpack
from analysis.readers.pdf import MAX_PAGES
from tests.analysis.readers.samples import prose, skipped, titles, zipped

SAMPLE = Path(__file__).parents[3] / "narrdb/sample/story.txt"
PICTURE = "q 400 0 0 600 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"


def pdf(pages, info=""):
    """A PDF whose pages have these operators. Its font is Courier, with "fi" as one letter, ^."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[94/fi]>>>>"
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    tree = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", tree, f"<<{info}>>"]
    for index, page in enumerate(pages):
        resources = f"/Resources<</Font<</F {font}>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {5 + 2 * index} 0 R{resources}>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    listed = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{listed}trailer\n<</Root 1 0 R/Info 3 0 R>>\n%%EOF".encode()


def put(words, x, y, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({words}) Tj ET\n"


def typeset(story, *, indent, gap):
    """The pages of these paragraphs, with a head and a number on each."""
    pages, y = [], 0
    for paragraph in story:
        for row, line in enumerate(textwrap.wrap(paragraph, 50, initial_indent=" " * indent)):
            if y < 560:
                pages.append(put(len(pages) + 1, 200, 500) + put("LOW WATER", 170, 760))
                y = 720
            pages[-1] += put(line.strip(), 50 + 6 * indent * (not row), y)
            y -= 12
        y -= gap
    return pages


def read(data):
    return read_book("book.pdf", data, language="en")


def story_of(document):
    found = paragraphs(document.masked, document.body)
    return [" ".join(readable(document.masked[start:end]).split()) for start, end in found]


@pytest.mark.parametrize(("indent", "gap"), [(3, 0), (0, 8)], ids=["indented", "block"])
def test_paragraphs_are_rebuilt_across_pages(indent, gap):
    chance = random.Random(0)
    story = [
        paragraph
        for number in (1, 2, 3)
        for paragraph in (
            f"Chapter {number}",
            *(f'"{prose(chance, sentences=n)}"' for n in (5, 1, 7)),
        )
    ]
    pages = typeset(story, indent=indent, gap=gap)
    document = read(pdf(pages, "/Title(Low Water)/Author(Ada Penn)"))
    assert story_of(document) == story
    assert titles(document) == ["Chapter 1", "Chapter 2", "Chapter 3"]
    assert skipped(document)[0] == ("running_head", "1 LOW WATER")
    assert (document.title, document.author) == ("Low Water", "Ada Penn")


def test_a_story_printed_by_a_browser(page):
    text = read_path(SAMPLE)
    story = story_of(text)
    page.set_content(
        "<style>p {margin: 0; text-indent: 2em; text-align: justify}"
        "h2 + p::first-letter {float: left; font-size: 3em}</style>"
        + "".join(
            f"<h2>{words}</h2>" if words in titles(text) else f"<p>{escape(words)}</p>"
            for words in story
        )
    )
    margin = dict.fromkeys(["top", "bottom", "left", "right"], "2cm")
    document = read(page.pdf(format="A5", display_header_footer=True, margin=margin))
    assert titles(document) == titles(text)
    assert [re.sub(r"\W", "", words) for words in story_of(document)] == [
        re.sub(r"\W", "", words) for words in story
    ]


def test_ligatures_broken_words_and_footnotes():
    page = put("It was the ^rst cask that Margaret had ever seen Jona-", 50, 700)
    page += put("than open, and Jonathan called it a ^rkin.", 50, 688) + put(1, 302, 692, size=6)
    page += put("It was empty.", 50, 660) + put("1 A small cask.", 50, 100, size=8)
    document = read(pdf([page]))
    assert story_of(document) == [
        (
            "It was the first cask that Margaret had ever seen Jonathan open, "
            "and Jonathan called it a firkin."
        ),
        "It was empty.",
    ]


def test_large_titles_are_chapters_and_a_title_page_outranks_a_file_name():
    rows = textwrap.wrap(prose(random.Random(0), sentences=9), 50)
    story = "".join(put(row, 50, 660 - 12 * index) for index, row in enumerate(rows))
    pages = [put("Low Water", 150, 700, size=24) + put("by Ada Penn", 150, 600)]
    pages += [
        put(title, 50, 700, size=16) + story.replace("ferry", title) for title in ("Fog", "Thaw")
    ]
    document = read(pdf(pages, "/Title(Microsoft Word - draft.docx)/Author(user)"))
    assert (document.title, document.author) == ("Low Water", "Ada Penn")
    assert titles(document) == ["Fog", "Thaw"]


def test_a_screenplay_keeps_its_indents():
    scene = put("INT. FERRY - NIGHT", 108, 700) + put("Fog on the river.", 108, 676)
    for y, name in [(652, "ANNA"), (616, "BORIS"), (580, "ANNA")]:
        scene += put(name, 266, y) + put("It is late.", 180, y - 12)
    document = read(pdf([put(f"{n}.", 520, 760) + scene for n in (1, 2, 3)]))
    assert (document.form, len(document.sections)) == ("screenplay", 3)
    assert len(document.script.speeches) == 9


def locked():
    writer, data = PdfWriter(), BytesIO()
    writer.add_blank_page(100, 100)
    writer.encrypt("secret")
    writer.write(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf([PICTURE]), "only pictures.*run OCR"),
        (pdf([PICTURE + "\n" + put("Digitized by Google", 50, 50)] * 9), "only pictures.*run OCR"),
        (pdf([put("!#$ %&' *+,", 50, 700)]), "which letters.*run OCR"),
        (locked(), "encrypted"),
        (pdf([put("It rained.", 50, 700)])[:60], "damaged"),
        (pdf([""] * (MAX_PAGES + 1)), "3,001 pages, and the limit is 3,000"),
    ],
    ids=["picture", "stamped pictures", "no letters", "password", "cut short", "too long"],
)
def test_refusals(data, cause):
    with pytest.raises(ReadError, match=f"^book.pdf: .*{cause}"):
        read(data)


def test_pages_that_are_only_pictures_give_a_warning():
    pages = [PICTURE, put("It rained all day.", 50, 700)] * 3
    assert "3 of this PDF's pages are only pictures" in read(pdf(pages)).warnings[0]


def test_a_pdf_in_an_archive():
    [(name, data)] = unpack("all.zip", zipped({"a.pdf": pdf([put("It rained.", 50, 700)])}))
    assert read_book(name, data).text == "It rained."


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(9, 2_000), st.binary(max_size=4))
def test_a_damaged_pdf_is_refused_or_read_with_offsets_in_its_text(start, damage):
    data = pdf(typeset([prose(random.Random(0), sentences=15)], indent=3, gap=0))
    with suppress(ReadError):
        document = read(data[:start] + damage + data[start + 4 :])
        assert 0 <= document.body.start < document.body.end <= len(document.text)
        assert all(document.body.covers(skip.span) for skip in document.skipped)

"""The stories of a collection are found in every format, and a novel stays whole."""

import pytest

from analysis.readers.files import read_book, read_path
from analysis.readers.works import find_works
from tests.analysis.readers.samples import epub, tei
from tests.stories import STORIES, collection

TITLES = list(STORIES)


def works(document):
    again = find_works(document.text, document.body, document.sections, document.title)
    assert again == document.sections
    return list(dict.fromkeys(section.work for section in document.sections if section.work))


def read(text):
    return read_book("winter.txt", text.encode())


def marked_up(text):
    return "".join(f"<p>{paragraph}</p>" for paragraph in text.split("\n\n"))


@pytest.mark.parametrize(
    "heading",
    [
        "\n\n{upper}\n\n",
        "{title}\n\n",
        "{roman}. {upper}\n\n",
        "{number}\n\n{title}\n\n",
        "CHAPTER {roman}. {title}\n\n",
        "THE END\n\n\n{upper}\n\nA Sketch\n\n",
    ],
)
@pytest.mark.parametrize("front", ["", "WINTER\n\nby Ann Author\n\n\n"])
def test_styles_of_heading(heading, front):
    assert works(read(front + collection(heading))) == TITLES


@pytest.mark.parametrize("word", ["", "CHAPTER "])
def test_a_storys_own_parts_belong_to_it(word):
    parted = {title: f"{word}I\n\n{text}\n\n{word}II\n\n{text}" for title, text in STORIES.items()}
    document = read(collection(stories=parted))
    assert [section.work for section in document.sections] == sorted(TITLES * 2, key=TITLES.index)
    assert works(document) == TITLES


def test_a_headline_in_a_story_and_a_preface_are_no_works():
    stories = STORIES | {
        "The Orchard": "\n\nAPPLES FOR SALE\n\n".join([STORIES["The Orchard"]] * 2)
    }
    preface = "These were first printed in a magazine, whose editor I thank. " * 8
    document = read(collection("{upper}\n\n", {"Preface": preface} | stories))
    assert works(document) == TITLES


def test_an_epub_and_a_tei_file():
    pages = {f"p{at}": f"<h2>{t}</h2>{marked_up(STORIES[t])}" for at, t in enumerate(TITLES)}
    assert works(read_book("winter.epub", epub(pages))) == TITLES
    stories = "".join(
        f'<div type="story"><head>{title}</head>'
        + "".join(
            f'<div type="chapter"><head>{n}</head>{marked_up(text)}</div>' for n in ("I", "II")
        )
        + "</div>"
        for title, text in STORIES.items()
    )
    assert works(read_book("winter.xml", tei(f"<body>{stories}</body>"))) == TITLES


@pytest.mark.parametrize(
    ("heading", "stories"),
    [
        ("\n\n{upper}\n\n", dict.fromkeys(TITLES, STORIES["The Ferry"])),  # one cast
        ("PART {roman}. {title}\n\n", STORIES),  # its author says that it is one work
        ("CHAPTER {roman}\n\n", STORIES),
    ],
)
def test_a_novel_is_one_work(heading, stories):
    assert works(read(collection(heading, stories))) == []


@pytest.mark.parametrize(
    ("number", "count"), [(2814, 15), (1661, 12), (271, 0), (367, 0), (829, 0)]
)
def test_real_collections_and_episodic_novels(shared, number, count):
    (path,) = (shared / "data/novels").glob(f"{number}_*")
    assert len(works(read_path(path))) == count

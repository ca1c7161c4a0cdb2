import pytest

from analysis.readers.files import read_book
from tests.analysis.readers.samples import PROSE, body, titles

CHAPTERS = f"## *Fog*\n\n{PROSE}\n\n```\n## code\n```\n\nRain\n----\n\n{PROSE}"


def test_front_matter_is_metadata_and_the_text_is_kept_as_written():
    text = f"---\ntitle: The Ferry\nauthor: [Ann Other, Bo Other]\nyear: 1888\n---\n\n{CHAPTERS}\n"
    document = read_book("book.md", text.encode())
    assert (document.text, body(document), titles(document)) == (text, CHAPTERS, ["Fog", "Rain"])
    assert (document.title, document.author) == ("The Ferry", "Ann Other and Bo Other")
    assert document.metadata.year == 1888


def test_a_lone_top_heading_is_the_title():
    document = read_book("book.md", f"# The Ferry\n\n{CHAPTERS}".encode())
    assert (document.title, titles(document)) == ("The Ferry", ["Fog", "Rain"])


@pytest.mark.parametrize("opening", ["It began to rain.", "It rained: [and it blew."])
def test_prose_between_rules_is_not_front_matter(opening):
    assert opening in body(read_book("book.md", f"---\n\n{opening}\n\n---\n\n{PROSE}".encode()))

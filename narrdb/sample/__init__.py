"""The story that a new installation shows on its first page."""

from dataclasses import replace
from pathlib import Path

from analysis.readers.files import read_path
from annotations.actions.books import add_book
from annotations.models import Book

STORY = Path(__file__).with_name("story.txt")


def add_sample() -> Book:
    """Store the sample story as a book."""
    story = replace(read_path(STORY), title="The Lamp at Skerry Point")
    return add_book(story, file_name=STORY.name, slug="sample", is_sample=True).book


def add_sample_if_empty() -> None:
    """Store the sample story, unless there is a book already."""
    if not Book.objects.exists():
        add_sample()

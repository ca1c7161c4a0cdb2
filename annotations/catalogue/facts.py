"""What one source says about a book, as JSON. A key that is absent says nothing."""

from collections.abc import Iterable
from typing import Any

from analysis.readers.document import Author, Metadata, one_line
from annotations.catalogue.names import birth_year, may_be_one, split_names
from annotations.models import Gender

Facts = dict[str, Any]

_TEXT_LENGTH = 500  # of the columns for a title and a genre
_MOST_AUTHORS = 100  # more than any anthology credits
_STATED_GENDERS = (Gender.FEMALE, Gender.MALE, Gender.OTHER)


def facts_of(title: str, metadata: Metadata) -> Facts:
    return said(
        title=short_text(title),
        authors=author_facts(metadata.authors),
        year=metadata.year,
        released=metadata.released and metadata.released.isoformat(),
        gutenberg_id=metadata.gutenberg_id,
        genre=short_text(metadata.genre),
        subjects=list(dict.fromkeys(filter(None, map(one_line, metadata.subjects)))),
        extra={column_name(k): one_line(v) for k, v in metadata.extra.items() if v.strip()},
    )


def author_facts(authors: Iterable[Author]) -> list[Facts]:
    return [
        said(
            name=name,
            birth_year=author.birth_year or birth_year(name),
            gender=author.gender if author.gender in _STATED_GENDERS else "",
        )
        for author in authors
        for name in split_names(author.name)
    ][:_MOST_AUTHORS]


def said(**values: Any) -> Facts:
    return {name: value for name, value in values.items() if value}


def short_text(text: str) -> str:
    return one_line(text)[:_TEXT_LENGTH]


def column_name(heading: str) -> str:
    return one_line(heading).casefold()


def overlaid(under: Facts, over: Facts) -> Facts:
    """`over` wins wherever it speaks: column by column, and for each detail of an author."""
    facts = under | over
    if "extra" in over:
        facts["extra"] = under.get("extra", {}) | over["extra"]
    if "authors" in over:
        facts["authors"] = [_known(new, under.get("authors", [])) | new for new in over["authors"]]
        # These two stand for the first author's, where a source gives no name to go with them.
        for detail in ("birth_year", "gender"):
            if detail not in over and over["authors"] and detail in over["authors"][0]:
                facts.pop(detail, None)
    return facts


def _known(author: Facts, others: list[Facts]) -> Facts:
    return next((other for other in others if may_be_one(author["name"], other["name"])), {})

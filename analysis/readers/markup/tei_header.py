"""What a teiHeader says, as ELTeC and DraCor write it."""

import re
from dataclasses import replace

from analysis.readers.document import Author, Metadata
from analysis.readers.gutenberg_header import Header, year_in
from analysis.readers.markup.people import author_from, by_line
from analysis.readers.markup.trees import Element, attribute, find, find_all, tag_of, words_of

_EDITION = re.compile(r" ?[:(\[] ?[^:(\[]{0,30}\bELTeC\b[^:(\[]{0,30}\Z", re.IGNORECASE)
_GENDERS = {"m": "male", "male": "male", "f": "female", "female": "female"}


def read_tei_header(root: Element) -> Header:
    header = find(root, "teiHeader")
    statement = find(header, "titleStmt")
    titles = find_all(statement, "title")
    main = [title for title in titles if title.get("type", "main") == "main"] or titles
    authors = _authors(statement, attribute(find(header, "authorGender"), "key"))
    terms = find_all(header, "keywords/term")
    genres = [term for term in terms if term.get("type", "").startswith("genre")]
    keys = {
        name: attribute(find(header, f"textDesc/{name}"), "key")
        for name in ("size", "reprintCount", "timeSlot")
    }
    return Header(
        title=_EDITION.sub("", words_of(main[0])) if main else "",
        author=by_line(authors),
        language=attribute(root, "lang")
        or attribute(root.find("{*}text"), "lang")
        or attribute(find(header, "langUsage/language"), "ident"),
        metadata=Metadata(
            authors=authors,
            year=_year(root, header),
            genre=words_of(genres[0]) if genres else "",
            subjects=tuple(filter(None, (words_of(term) for term in terms if term not in genres))),
            extra={name: key for name, key in keys.items() if key},
        ),
    )


def _authors(statement: Element | None, gender: str) -> tuple[Author, ...]:
    elements = [each for each in find_all(statement, "author") if words_of(each)]
    return tuple(filter(lambda author: author.name, (_author(each, gender) for each in elements)))


def _author(element: Element, gender: str) -> Author:
    person = next(iter(find_all(element, "persName") or find_all(element, "name")), element)
    names = [
        words_of(each)
        for tag in ("forename", "nameLink", "surname")
        for each in find_all(person, tag)
    ]
    rest = [
        each.tail or ""
        if tag_of(each) in ("idno", "note")
        else f"{words_of(each)}{each.tail or ''}"
        for each in person
    ]
    author = author_from(" ".join(names or "".join([person.text or "", *rest]).split()))
    born = _year_of(find(element, "birth")) or author_from(words_of(element)).birth_year
    stated = person.get("sex") or element.get("sex") or attribute(find(element, "sex"), "value")
    return replace(author, birth_year=born, gender=_GENDERS.get((stated or gender).lower(), ""))


def _year(root: Element, header: Element | None) -> int | None:
    """Of the first edition or, failing that, of the printed source; never of the TEI file."""
    sources = find_all(find(header, "sourceDesc"), "bibl")

    def dates(kind: str) -> list[Element]:
        return [
            date for bibl in sources if bibl.get("type") == kind for date in find_all(bibl, "date")
        ]

    events = [*find_all(root.find("{*}standOff"), "event"), *dates("originalSource")]
    printed = [event for event in events if event.get("type") == "print"]
    return next(
        filter(None, map(_year_of, [*dates("firstEdition"), *printed, *dates("printSource")])), None
    )


def _year_of(element: Element | None) -> int | None:
    return year_in(f"{attribute(element, 'when')} {words_of(element)}")

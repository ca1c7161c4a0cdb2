"""The reader for TEI: prose as ELTeC writes it, with plays handed to their own reader."""

import re
from dataclasses import replace
from itertools import count

from lxml import etree
from lxml.etree import Element

from analysis.document.spans import Span
from analysis.readers.decoding import attribute, find, find_all, tag_of, text_of
from analysis.readers.document import (
    Author,
    Document,
    FormatError,
    Header,
    Metadata,
    author_from,
    byline,
)
from analysis.readers.gutenberg import year_in
from analysis.readers.markup.blocks import document_from, heading_title
from analysis.readers.markup.paragraphs import SAID, Paragraphs, TextBlock
from analysis.readers.plays.roles import joint_name, readable_name
from analysis.readers.plays.tei import person_names, read_tei_play

_DIVISIONS = {"div", *(f"div{depth}" for depth in range(8))}
_BLOCKS = _DIVISIONS | set(
    """front body back p ab head lg sp item row trailer opener closer dateline salute signed
    epigraph argument byline titlePart docAuthor docImprint""".split()
)
_DROPPED = {"fw", "figDesc", "del", "gap", "index"}
# Of two readings in a `choice`, the editor's is kept.
_UNCORRECTED = {"sic", "orig", "abbr"}
_APPARATUS = {"titlepage", "notes", "contents", "toc", "colophon", "imprint"}
# However deep a chapter lies, it is one level below whatever groups chapters.
_CHAPTER_LEVEL = 2
# A novel may quote a scene from a play; in a play, speeches are nearly all of the text.
_LEAST_SPOKEN = 0.5

_EDITION = re.compile(r" ?[:(\[] ?[^:(\[]{0,30}\bELTeC\b[^:(\[]{0,30}\Z", re.IGNORECASE)
_GENDERS = {"m": "male", "male": "male", "f": "female", "female": "female"}


def read_tei(root: Element, *, fallback_title: str) -> Document:
    """The document in a TEI file, as a play if most of it is speeches."""
    header = _read_tei_header(root)
    text = root.find("{*}text")
    if text is None:
        raise FormatError("this TEI file has a header but no text.")
    if _is_play(text):
        title = header.title or fallback_title
        empty = Document("", Span(0, 0), (), title, header.author, header.language, ())
        return read_tei_play(root, replace(empty, metadata=header.metadata))
    return document_from(_blocks(text, person_names(root)), header, fallback_title=fallback_title)


def _read_tei_header(root: Element) -> Header:
    """What a teiHeader says, as ELTeC and DraCor write it."""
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
        title=_EDITION.sub("", text_of(main[0])) if main else "",
        author=byline(authors),
        language=attribute(root, "lang")
        or attribute(root.find("{*}text"), "lang")
        or attribute(find(header, "langUsage/language"), "ident"),
        metadata=Metadata(
            authors=authors,
            year=_year(root, header),
            genre=text_of(genres[0]) if genres else "",
            subjects=tuple(filter(None, (text_of(term) for term in terms if term not in genres))),
            extra={name: key for name, key in keys.items() if key},
        ),
    )


def _is_play(text: Element) -> bool:
    speeches = find_all(text, "sp")
    if not speeches:
        return False
    bodies = find_all(text, "body") or [text]
    return sum(map(_length, speeches)) > _length(bodies[0]) * _LEAST_SPOKEN


def _length(element: Element) -> int:
    return sum(len(piece.strip()) for piece in element.itertext())


def _blocks(text: Element, names: dict[str, str]) -> list[TextBlock]:
    page = Paragraphs()
    notes: list[TextBlock] = []
    numbers = count(1)
    # For each open element: how many divisions deep it is, and whether it is outside the body.
    states = [(0, False)]
    walk = etree.iterwalk(text, events=("start", "end"))
    for event, element in walk:
        tag = tag_of(element)
        depth, outside = states[-1]
        if event == "end":
            _leave(page, element, *states.pop())
            continue
        if tag in _BLOCKS:
            page.close(outside=outside)
        states.append((depth + (tag in _DIVISIONS), outside or _is_apparatus(element)))
        if tag == "note" or _is_dropped(element):
            notes += [TextBlock(text_of(element), outside=True)] if tag == "note" else []
            walk.skip_subtree()
            continue
        if _is_chapter(element) and not any(map(_is_chapter, element.iterancestors())):
            page.next.opens = _CHAPTER_LEVEL, _chapter_title(element, next(numbers))
        elif tag in _DIVISIONS and not _is_chapter(element) and any(map(_is_chapter, element)):
            heads = "\n".join(map(_head_words, element.findall("{*}head")))
            page.next.opens = (_CHAPTER_LEVEL - 1, heading_title(heads)) if heads.strip() else None
        if _is_said(element):
            who = [key.rpartition("#")[2] for key in element.get("who", "").split()]
            known = [names.get(key) or readable_name(key.title()) for key in who]
            page.begin_mark(SAID, joint_name(known) if known else "")
        page.write(element.text)
    page.close()
    return [*page.blocks, *(note for note in notes if note.text)]


def _leave(page: Paragraphs, element: Element, depth: int, outside: bool) -> None:
    tag = tag_of(element)
    if _is_said(element):
        page.end_mark()
    if tag in _BLOCKS:
        page.close(level=max(depth, 1) if tag == "head" else 0, outside=outside)
    elif tag in ("l", "speaker"):
        page.end_line(unless_ended=True)
    elif tag == "cell" or (tag == "lb" and element.get("break") != "no"):
        page.write(" ")
    page.write(element.tail)


def _is_said(element: Element) -> bool:
    """Whether it is direct speech, said aloud, and inside no other."""

    def is_speech(one: Element) -> bool:
        is_quoted = tag_of(one) == "q" and (one.get("who") or one.get("type") == "spoken")
        is_direct = "false" not in (one.get("direct"), one.get("aloud"))
        return bool(tag_of(one) == "said" or is_quoted) and is_direct

    return is_speech(element) and not any(map(is_speech, element.iterancestors()))


def _is_apparatus(element: Element) -> bool:
    if tag_of(element) in _DIVISIONS:
        return element.get("type", "").lower() in _APPARATUS
    # A letter or a tale within the story has a front and a back of its own.
    is_embedded = next(element.iterancestors("{*}floatingText"), None) is not None
    return tag_of(element) in ("front", "back") and not is_embedded


def _is_dropped(element: Element) -> bool:
    parent = element.getparent()
    in_choice = parent is not None and tag_of(parent) == "choice"
    return tag_of(element) in _DROPPED or (in_choice and tag_of(element) in _UNCORRECTED)


def _chapter_title(division: Element, number: int) -> str:
    """A chapter counts even if it has no heading."""
    heads = "\n".join(filter(None, map(_head_words, division.findall("{*}head"))))
    return heading_title(heads) or f"Chapter {division.get('n') or number}"


def _is_chapter(element: Element) -> bool:
    return tag_of(element) in _DIVISIONS and element.get("type", "").lower() in (
        "chapter",
        "letter",
    )


def _head_words(head: Element) -> str:
    pieces = (
        ("" if tag_of(each) == "note" else text_of(each) or " ") + (each.tail or "")
        for each in head
    )
    return " ".join("".join([head.text or "", *pieces]).split())


def _authors(statement: Element | None, gender: str) -> tuple[Author, ...]:
    elements = [each for each in find_all(statement, "author") if text_of(each)]
    return tuple(filter(lambda author: author.name, (_author(each, gender) for each in elements)))


def _author(element: Element, gender: str) -> Author:
    person = next(iter(find_all(element, "persName") or find_all(element, "name")), element)
    names = [
        text_of(each)
        for tag in ("forename", "nameLink", "surname")
        for each in find_all(person, tag)
    ]
    rest = [
        each.tail or "" if tag_of(each) in ("idno", "note") else f"{text_of(each)}{each.tail or ''}"
        for each in person
    ]
    author = author_from(" ".join(names or "".join([person.text or "", *rest]).split()))
    born = _year_of(find(element, "birth")) or author_from(text_of(element)).birth_year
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
    return year_in(f"{attribute(element, 'when')} {text_of(element)}")

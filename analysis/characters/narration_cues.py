"""Divide a book wherever its narrator may change, and read the headings and signatures there."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from analysis.characters.aliases import Alias, AliasKind
from analysis.characters.people import Person, named_people
from analysis.document.gender import word_femaleness
from analysis.document.language import Grammar
from analysis.document.names import fold
from analysis.document.person_names import (
    ABBREVIATIONS,
    OFFICES,
    PLURAL_TITLES,
    PersonName,
    alias_key,
    is_given_name,
    name_words,
    parse_name,
    titles_differ,
    usual_femaleness,
)
from analysis.document.pronouns import POSSESSIVES
from analysis.document.spans import Span, readable
from analysis.mentions.usage import MentionUsage
from analysis.readers.document import Section

_HEADING, _LINE = 200, 70  # characters, at most
_LAST_WORDS = 1200  # characters of a chapter, in which it may announce another's story
_ESTABLISHED = 5  # mentions, below which a name may be only a heading's spelling of another
_BEFORE_NAME = 3  # words, as in "his friend the Rev. ..."
_DETERMINERS = POSSESSIVES | {"the", "hon", "honourable", "dear", "little"}
_OPENING_MARKS = "\"“‘'«„"
_MARKUP = str.maketrans("", "", "_*#[]")
_AFTER_NAME = re.compile(r"[,;:(—]|--| - |\.\)?$|\)")
_POSSESSIVE = re.compile(r"['’][Ss]\b")
_LONG_WORD = re.compile(r"(?!etc)\b[^\W\d]{3,}")
_CAPITALS = re.compile(r"(?:[^\sa-zà-ÿ]+ ){2,}(?=[A-ZÀ-Þ][a-zà-ÿ])")  # a heading above an address
_POSTSCRIPT = re.compile(r"\W*(?:P\.? ?-?S\b|N\. ?B\b|(?i:post-?script))")
_SIGNED = re.compile(r"(?:^|[,.!?)] |--|— ?)((?:[A-ZÀ-Þ][\w'’.-]*(?: de| van)? ?){1,4})$")


class Boundary(Enum):
    """What stands at the start of a passage, from the surest sign of a new narrator down."""

    HEADING = auto()
    ANNOUNCED_STORY = auto()  # a section that the last one announces as somebody's story
    LETTER = auto()  # the start or the end of one
    PART = auto()
    TAKEOVER = auto()  # a paragraph that is announced so, or that says so itself
    SECTION = auto()
    BREAK = auto()


@dataclass
class Passage:
    """A stretch of the text in which the narrator cannot change."""

    start: int
    boundary: Boundary
    writer: Person | None = None  # by its heading
    is_sure: bool = False  # that the heading names the writer, and not the subject
    is_anonymous: bool = False  # headed as a document of nobody's
    recipient: Person | None = None
    is_continued: bool = False
    is_letter: bool = False
    signer: Person | None = None
    opens_section: bool = False
    opens_part: bool = False  # with a first chapter
    has_prose: bool = False


class Names:
    """Finds the person whom a heading, a salutation or a signature names."""

    def __init__(self, people: Sequence[Person], grammar: Grammar) -> None:
        self.people, self.grammar = list(people), grammar
        self.added: list[Person] = []  # those whom nothing else in the book names
        self._by_key = {each.key: person for person in people for each in person.aliases}
        self._signers: list[Person] = []

    def find(self, phrase: str | None, *, is_sure: bool) -> Person | None:
        """Return whom the phrase names. If it is sure, or has a title, they may be somebody new."""
        if not (printed := self._printed(phrase or "")):
            return None
        key, name = alias_key(printed, self.grammar), parse_name(printed, self.grammar)
        exact = self._by_key.get(key)
        if exact is not None and len(exact) >= _ESTABLISHED:
            return exact
        if not is_sure and not (name.title and name.parts):
            return exact
        fitting = [person for person in self.people if self._fits(name, person)]
        found = max(fitting, key=len, default=exact)
        if exact is not None and len(found or exact) < _ESTABLISHED:
            return exact
        if found is None and self._is_personal(name, phrase or ""):
            spellings = Counter([printed])
            alias = Alias(key, AliasKind.NAME, name, self.grammar, [], spellings, personal=1)
            found = next(iter(named_people([alias])), None)
            if found is not None:
                self.people.append(found)
                self.added.append(found)
        return found

    def signer(self, printed: str, writer: Person | None, *, is_sure: bool) -> Person | None:
        """Return who signs. Initials stand for the `writer`, or for one who has signed before."""
        name = parse_name(printed, self.grammar)
        parts = name.parts
        for person in filter(None, [writer, *self._signers] if parts else ()):
            own = _parts(person)
            if all(any(word.startswith(part) for word in own) for part in parts):
                return person
        found = self.find(printed, is_sure=is_sure)
        if not found or not (self._is_personal(name, printed) or len(found) >= _ESTABLISHED):
            return None
        self._signers.append(found)
        return found

    def _printed(self, phrase: str) -> str:
        """The name that the phrase is, less what follows a comma, a full stop or "and"."""
        forms: list[str] = []
        for form in _AFTER_NAME.split(phrase)[0].split():
            if forms and self.grammar.gloss(form) == "and":
                break
            is_last = form[-1] == "." and len(form) > len("Hon.")
            is_last &= fold(form) not in ABBREVIATIONS
            forms.append(form[:-1] if is_last else form)
            if is_last:
                break
        inside = name_words(tuple(forms), self.grammar)
        is_whole = inside and inside.stop == len(forms) and inside.start <= _BEFORE_NAME
        is_whole = is_whole and (
            not inside.start or self.grammar.gloss(fold(forms[0])) in _DETERMINERS
        )
        printed = " ".join(forms[inside.start :])
        is_several = not PLURAL_TITLES.isdisjoint(map(fold, forms))
        return printed if is_whole and not is_several and not _POSSESSIVE.search(printed) else ""

    def _is_personal(self, name: PersonName, phrase: str) -> bool:
        """Whether it can only be a person's name, unlike "the Long Voyage" or "Addio"."""
        if max(map(len, name.parts), default=0) < 2:
            return False
        has_article = self.grammar.gloss(phrase.split()[0]) == "the"
        is_given = is_given_name(name.parts[0], self.grammar)
        return bool(name.title) or (not has_article and (is_given or len(name.parts) > 1))

    def _fits(self, name: PersonName, person: Person) -> bool:
        titles = person.usual_titles
        if not name.parts:
            return name.title in OFFICES & titles and len(person) >= _ESTABLISHED
        own = _parts(person)
        if name.parts[-1] not in own:
            return False
        if name.title and not titles and len(person) < _ESTABLISHED:
            return False
        if titles and all(titles_differ(name.title, title) for title in titles):
            return False
        if (
            len(name.parts) > 1
            and person.givens
            and not any(word.startswith(name.parts[0]) for word in own)
        ):
            return False
        said = word_femaleness(name.title)
        said = usual_femaleness(name.parts[0], self.grammar) if said is None else said
        return said is None or not (person.is_male if said else person.is_female)


def share_name(first: Person, second: Person) -> bool:
    """Return whether two people have a given name in common, or a surname and one given name."""
    if first.givens and second.givens:
        return bool(first.givens.keys() & second.givens.keys())
    return bool(_parts(first) & _parts(second))


class PassageReader:
    """Reads a book's paragraphs in order, and gathers its `passages`."""

    def __init__(
        self, usage: MentionUsage, names: Names, sections: Sequence[Section], tales: Sequence[Span]
    ) -> None:
        words = usage.evidence.words
        self.text, self._names, self._signs = words.text, names, words.language.narration
        self.passages = [Passage(0, Boundary.HEADING)]
        self.is_told = np.zeros(len(words), dtype=bool)  # for each word, whether it is in a tale
        for tale in tales:
            self.is_told[slice(*np.searchsorted(words.ends, tale, "right"))] = True
        is_spoken = self.is_told | (usage.layout.turn_of >= 0)
        # And whether it is the narrator's own, and no heading, speech or quoted writing.
        self.is_narrated = ~is_spoken
        self._titled: list[Passage] = []  # those whose title is a name and no more
        self._lead: int | None = None  # the start of the short lines since the last prose
        self._before = ""  # the last paragraph
        self._is_open = False  # whether a letter has begun and is not yet signed

        firsts = np.flatnonzero(np.diff(words.paragraphs, prepend=-1))
        ends = np.append(firsts, len(words))[1:]
        has_speech = np.logical_or.reduceat(is_spoken, firsts)
        columns = (firsts, ends, words.starts[firsts], words.ends[ends - 1], has_speech)
        waiting = list(reversed(sections))
        for first, end, start, stop, speaks in np.column_stack(columns).tolist():
            while waiting and waiting[-1].span.start < stop:
                self._open_section(waiting.pop())
            printed = readable(self.text[start:stop])
            is_quoted = printed[0] in _OPENING_MARKS or is_spoken[min(first + 1, end - 1)]
            if is_quoted and not self._signs.anonymous.match(_plain(printed[: _LINE + 1])):
                self._continue(start)
                self.is_narrated[first:end] &= bool(speaks)
            elif not self._read(start, printed):
                self.is_narrated[first:end] = False
            self._before = printed
        # A name for a title is a chapter's subject, unless most chapters have one.
        for passage in self._titled if 2 * len(self._titled) > len(sections) else ():
            passage.is_sure, passage.boundary = True, Boundary.HEADING

    def addressee(self, letter: Span) -> Person | None:
        """Return whom the salutation of a quoted letter names."""
        for line in readable(
            self.text[letter.start : min(letter.end, letter.start + _HEADING)]
        ).splitlines():
            if salutation := self._signs.salutation.search(_plain(line).lstrip(_OPENING_MARKS)):
                return self._names.find(salutation["recipient"], is_sure=False)
        return None

    def _open_section(self, section: Section) -> None:
        start, title = section.span.start, _plain(section.title)
        is_first = bool(self._signs.first.match(title))
        boundary = Boundary.PART if is_first else Boundary.SECTION
        if self._signs.hands_over.search(
            _plain(readable(self.text[max(0, start - _LAST_WORDS) : start]))
        ):
            boundary = Boundary.ANNOUNCED_STORY
        self._lead = None
        passage = self._begin(start, boundary)
        passage.opens_section, passage.opens_part = True, is_first
        if not self._read_heading(start, title) and not passage.writer and "," not in title:
            passage.writer = self._names.find(self._unnumbered(title), is_sure=False)
            self._titled += [passage] if passage.writer else []

    def _read(self, start: int, printed: str) -> bool:
        """Read a paragraph that is not in quotation marks, and return whether it is prose."""
        is_long = len(printed) > _HEADING
        line = _plain(printed[:_HEADING].partition("\n")[0] if is_long else printed)
        if not is_long and not any(map(str.isalnum, line)):
            self._begin(start, Boundary.BREAK)
            return False
        is_heading = (not is_long or line.isupper()) and self._read_heading(start, line)
        if is_heading or self._read_salutation(start, f"{line[:_LINE]} …" if is_long else line):
            self.passages[-1].has_prose = is_long
            return is_long
        if not is_long and len(line) <= _LINE and _is_display(line):
            if not self._read_signature(line) and self._lead is None:
                self._lead = start
            return False
        if self._lead is not None and self._signs.date.search(self._before):
            self._begin(start, Boundary.SECTION)
            self._is_open = True
        elif self._signs.date.search(line[: _LINE // 3]):
            self._begin(start, Boundary.BREAK)
        elif self._before.rstrip("-—_ ").endswith(":") or self._signs.takes_over.match(
            _plain(printed[:_HEADING])
        ):
            self._begin(start, Boundary.TAKEOVER)
        self._continue(start)
        return not self._read_signature(_plain(printed[-2 * _LINE :])) or is_long

    def _continue(self, start: int) -> None:
        """Add prose to the passage. Only a postscript can be added to a signed letter."""
        if self.passages[-1].signer and not _POSTSCRIPT.match(self.text, start):
            self._begin(start, Boundary.LETTER)
        self.passages[-1].has_prose, self._lead = True, None

    def _read_heading(self, start: int, line: str) -> bool:
        """Read the line as a heading that says who writes or to whom, and return whether it is."""
        if (heading := self._heading(start, line)) is None:
            return False
        passage = self._begin(start, heading.boundary)
        # The line under "Cutting from a newspaper" may name whose diary it is pasted in.
        if heading.writer and not passage.is_anonymous:
            passage.writer, passage.is_sure = heading.writer, heading.is_sure
        passage.recipient = heading.recipient or passage.recipient
        passage.is_anonymous |= heading.is_anonymous
        passage.is_continued |= heading.is_continued
        passage.is_letter |= heading.is_letter
        self._is_open = heading.is_letter
        return True

    def _heading(self, start: int, whole: str) -> Passage | None:
        """What the line alone says of the passage under it, if it is a heading."""
        signs, line = self._signs, self._unnumbered(whole).lstrip("(")
        is_numbered_letter = bool(signs.subject_matter.search(whole.removesuffix(line)))
        if capitals := _CAPITALS.match(line):
            line = capitals[0].strip()
        # A sentence too may begin "Tom's diary, ...", but goes on with no address or rank.
        rest = _LONG_WORD.findall(signs.continued.sub("", line.replace(";", ",").partition(",")[2]))
        is_sentence = 2 * sum(map(str.islower, rest)) > len(rest) and not line[-1].isalnum()
        for pattern in () if is_sentence else (*signs.documents, *signs.addresses):
            if not (match := pattern.match(line)):
                continue
            writes, reads = (match.groupdict().get(group) for group in ("writer", "recipient"))
            is_document, is_continued = pattern in signs.documents, signs.continued.search(line)
            is_subject = not reads and signs.subject_matter.search(line)
            is_sure = is_numbered_letter or (is_document and not is_subject)
            writer = self._names.find(writes, is_sure=is_sure)
            if writes and not writer and signs.continued.search(writes):
                earlier = (one.writer or one.signer for one in reversed(self.passages))
                writer = next(filter(None, earlier), None)
            if writes and not writer:
                continue
            recipient = self._names.find(reads, is_sure=is_sure)
            if is_document or recipient or (writes and is_continued):
                is_sure = bool(writer) and (is_sure or not is_document)
                return Passage(
                    start,
                    Boundary.HEADING if is_sure else Boundary.LETTER,
                    writer=writer,
                    is_sure=is_sure,
                    recipient=recipient,
                    is_continued=bool(is_continued),
                    is_letter=bool(reads),
                )
        is_anonymous = signs.anonymous.match(line)
        return Passage(start, Boundary.SECTION, is_anonymous=True) if is_anonymous else None

    def _read_salutation(self, start: int, line: str) -> bool:
        """Read the line as the opening of a letter, and return whether it is."""
        if not (salutation := self._signs.salutation.search(line)):
            return False
        above = line[: salutation.start()]
        if above and not _is_display(above) and not self._signs.date.search(above):
            return False
        passage = self._begin(start, Boundary.LETTER)
        passage.is_letter = self._is_open = True
        if passage.writer:
            # Under "A Letter from Ada" stands the letter itself.
            passage.is_sure, passage.boundary = True, Boundary.HEADING
        found = passage.recipient or self._names.find(salutation["recipient"], is_sure=True)
        if not found and self._lead is not None:
            # "Dear Madam" stands under her name and address.
            found = self._names.find(_plain(self._before), is_sure=False)
        passage.recipient = found
        return True

    def _read_signature(self, ending: str) -> bool:
        """Read the end of a paragraph as a signature, and return whether it is one."""
        last = self.passages[-1]
        if not last.has_prose or last.signer or not (match := _SIGNED.search(ending)):
            return False
        above = f"{self._before[-_LINE:]} {ending[: match.start(1)]}"[-_LINE:].rstrip()
        takes_leave = above.endswith((",", "-", "—")) and bool(self._signs.farewell.search(above))
        is_apart = not match.start() or (match[1].isupper() and len(match[1]) > len("I."))
        if (is_apart and self._is_open) or (takes_leave and (is_apart or len(ending) <= _LINE)):
            last.signer = self._names.signer(match[1].strip(), last.writer, is_sure=takes_leave)
        if last.signer:
            self._is_open, self._lead = False, None
            last.is_sure |= last.signer is last.writer
        return bool(last.signer)

    def _begin(self, start: int, boundary: Boundary) -> Passage:
        """Start a passage, with the short lines above it, unless one has only just begun."""
        last = self.passages[-1]
        if last.has_prose:
            self.passages.append(Passage(start if self._lead is None else self._lead, boundary))
        elif boundary.value < last.boundary.value:
            last.boundary = boundary
        return self.passages[-1]

    def _unnumbered(self, line: str) -> str:
        number = self._signs.numbering.match(line)
        return line[number.end() :] if number else line


def _plain(printed: str) -> str:
    return " ".join(printed.translate(_MARKUP).split())


def _is_display(line: str) -> bool:
    """Whether the line is a title, an address or a date, and no sentence."""
    words = line.split()
    return 2 * sum(not word[0].islower() for word in words) > len(words)


def _parts(person: Person) -> set[str]:
    return {part for each in person.aliases for part in each.name.parts}

"""Write a book in the four files of BookNLP (Bamman), for scripts that read those."""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, NamedTuple

from analysis.document.spans import Span
from analysis.document.words import DEPENDENCIES, TAGS, Words

NARRATOR = 0  # BookNLP's id for the narration's "I"

_TOKEN_COLUMNS = tuple(
    """paragraph_ID sentence_ID token_ID_within_sentence token_ID_within_document word lemma
    byte_onset byte_offset POS_tag fine_POS_tag dependency_relation syntactic_head_ID
    event""".split()
)
_UNIVERSAL = {
    tag: universal
    for universal, tags in {
        "PUNCT": ". , : `` '' -LRB- -RRB- HYPH",
        "ADJ": "JJ JJR JJS",
        "ADP": "IN RP",
        "ADV": "RB RBR RBS WRB",
        "AUX": "MD",
        "CCONJ": "CC",
        "DET": "DT PDT WDT WP$",
        "INTJ": "UH",
        "NOUN": "NN NNS",
        "NUM": "CD",
        "PART": "POS TO",
        "PRON": "EX PRP PRP$ WP",
        "PROPN": "NNP NNPS",
        "VERB": "VB VBD VBG VBN VBP VBZ",
    }.items()
    for tag in tags.split()
}

_ENTITY_COLUMNS = ("COREF", "start_token", "end_token", "prop", "cat", "text")
_PROPS = {"name": "PROP", "noun": "NOM", "pronoun": "PRON"}
_CATEGORIES = ("PER", "FAC", "GPE", "LOC", "VEH", "ORG")

_QUOTE_COLUMNS = tuple(
    "quote_start quote_end mention_start mention_end mention_phrase char_id quote".split()
)
_OPENING, _CLOSING = frozenset("\"'“‘«"), frozenset("\"'”’»")

_ROLES = {"agent": "agent", "patient": "patient", "adjective": "mod", "possession": "poss"}
_FORMS = {"proper": "PROP", "common": "NOM", "pronoun": "PRON"}
_PRONOUNS = {"male": "he/him/his", "female": "she/her", "other": "they/them/their"}
_PRONOUN_CATEGORIES = (*_PRONOUNS.values(), "xe/xem/xyr/xir", "ze/zem/zir/hir")


@dataclass(frozen=True)
class Reference:
    """A mention. `entity` is None where nobody knows whom it means."""

    span: Span
    form: str
    type: str
    entity: int | None
    attributes: tuple[tuple[str, int], ...] = ()
    """The role and the offset of each word attached to it."""


@dataclass(frozen=True)
class Utterance:
    """A quotation, with the id of its speaker."""

    span: Span
    speaker: int | None
    depth: int = 0
    is_narration: bool = False  # a tale's or a letter's, in which the speech inside has its tags


@dataclass(frozen=True)
class Person:
    """A character, with the gender in force and its probability."""

    id: int
    name: str
    gender: str
    gender_confidence: float


@dataclass(frozen=True)
class AnnotatedBook:
    """What the files are written from. Mentions and quotations are in reading order."""

    words: Words
    events: frozenset[int]  # words
    mentions: list[Reference]
    quotations: list[Utterance]
    people: list[Person]


class _EntityRow(NamedTuple):
    coref: int
    first: int
    last: int  # inclusive
    prop: str
    cat: str
    text: str


_MentionRows = Sequence[tuple[_EntityRow, Reference]]


def booknlp_files(book: AnnotatedBook) -> dict[str, str]:
    """The contents of the `.tokens`, `.entities`, `.quotes` and `.book` files, by extension."""
    mentions = _entity_rows(book)
    rows = [row for row, _ in mentions]
    return {
        "tokens": _table(_TOKEN_COLUMNS, _token_rows(book.words, book.events)),
        "entities": _table(_ENTITY_COLUMNS, rows),
        "quotes": _table(_QUOTE_COLUMNS, _quote_rows(book, rows)),
        "book": json.dumps({"characters": _characters(book, mentions)}),
    }


def part_of_speech(tag: str, relation: str, lemma: str) -> str:
    """The Universal Dependencies class, from the Penn Treebank tag and the parse."""
    universal = _UNIVERSAL.get(tag, "X")
    if universal == "VERB" and (lemma == "be" or relation in ("aux", "auxpass")):
        return "AUX"
    if tag == "IN" and relation == "mark":
        return "SCONJ"
    if universal == "DET" and relation not in ("det", "predet", "poss"):
        return "PRON"
    return "PART" if lemma == "not" else universal


def _token_rows(words: Words, events: frozenset[int]) -> Iterator[tuple[object, ...]]:
    """A row for each word. For all their names, BookNLP's byte offsets count characters."""
    arrays = (words.paragraphs, words.sentences, words.starts, words.ends, words.heads)
    columns = [array.tolist() for array in (*arrays, words.tags, words.dependencies)]
    first, current = 0, None
    for word, row in enumerate(zip(*columns, strict=True)):
        paragraph, sentence, start, end, head, tag_code, relation_code = row
        if sentence != current:
            first, current = word, sentence
        tag, relation = TAGS[tag_code] if tag_code else "XX", DEPENDENCIES[relation_code]
        form, lemma = words.forms[word], words.lemma(word)
        yield (
            *(paragraph, sentence, word - first, word, form, _cased(lemma, form, tag), start, end),
            *(part_of_speech(tag, relation, words.sense(word)), tag, relation, head),
            "EVENT" if word in events else "O",
        )


def _entity_rows(book: AnnotatedBook) -> list[tuple[_EntityRow, Reference]]:
    """A row for each mention. One that means nobody known gets an id of its own."""
    known = [*(one.entity or NARRATOR for one in book.mentions), *(one.id for one in book.people)]
    spare = count(max(known, default=NARRATOR) + 1)
    rows = []
    for one in book.mentions:
        tokens = _tokens_of(book.words, one.span)
        if tokens and one.type in _CATEGORIES:
            coref = next(spare) if one.entity is None else one.entity
            text = _spaced(book.words, tokens)
            row = _EntityRow(coref, tokens[0], tokens[-1], _PROPS[one.form], one.type, text)
            rows.append((row, one))
    return rows


def _tokens_of(words: Words, span: Span) -> range:
    """The tokens that the span touches."""
    # A key of another type would have NumPy convert the whole array at every search.
    start, end = map(words.starts.dtype.type, span)
    return range(words.ends.searchsorted(start, side="right"), words.starts.searchsorted(end))


def _spaced(words: Words, tokens: range) -> str:
    return " ".join(words.forms[tokens.start : tokens.stop])


def _quote_rows(
    book: AnnotatedBook, entities: Sequence[_EntityRow]
) -> Iterator[tuple[object, ...]]:
    """A row for each quotation, with its marks and its speaker's nearest mention in narration."""
    quotes = {
        one: tokens for one in book.quotations if (tokens := _tokens_of(book.words, one.span))
    }
    spoken = {token for one, tokens in quotes.items() if not one.is_narration for token in tokens}
    narrated: dict[int | None, list[_EntityRow]] = defaultdict(list)
    for row in entities:
        if row.first not in spoken:
            narrated[row.coref].append(row)
    # A mark between a tale's words and the speech inside it is the speech's.
    taken = {token for tokens in quotes.values() for token in tokens}
    for one in sorted(quotes, key=lambda one: -one.depth):
        quotes[one] = _with_marks(book.words, quotes[one], taken)
        taken.update(quotes[one])
    for one, tokens in quotes.items():
        speaker = one.speaker
        tag = _nearest(narrated[speaker], tokens)
        mention = (tag.first, tag.last, tag.text) if tag else (None, None, None)
        yield tokens[0], tokens[-1], *mention, speaker, _spaced(book.words, tokens)


def _characters(book: AnnotatedBook, mentions: _MentionRows) -> list[dict[str, Any]]:
    """The most mentioned first. BookNLP lists those mentioned twice; a speaker is listed too."""
    by_person = defaultdict(list)
    for row, mention in mentions:
        if row.cat == "PER":
            by_person[row.coref].append((row, mention))
    speakers = {one.speaker for one in book.quotations}
    listed = [one for one in book.people if len(by_person[one.id]) > 1 or one.id in speakers]
    listed.sort(key=lambda one: -len(by_person[one.id]))
    return [_character(one, by_person[one.id], book.words) for one in listed]


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """BookNLP quotes nothing, and no word holds a tab or a line end."""
    return "".join("\t".join(map(str, row)) + "\n" for row in chain([columns], rows))


def _cased(lemma: str, form: str, tag: str) -> str:
    """Lemmas are stored in lower case, and spaCy keeps the capitals of names and of "I"."""
    if tag.startswith("NNP") and form.lower() == lemma:
        return form
    return "I" if (lemma, tag) == ("i", "PRP") else lemma


def _with_marks(words: Words, tokens: range, taken: set[int]) -> range:
    def is_mark(token: int, marks: frozenset[str], beside: int) -> bool:
        is_there = 0 <= token < len(words) and token not in taken and words.forms[token] in marks
        return is_there and bool(words.paragraphs[token] == words.paragraphs[beside])

    start = tokens.start - is_mark(tokens.start - 1, _OPENING, tokens[0])
    return range(start, tokens.stop + is_mark(tokens.stop, _CLOSING, tokens[-1]))


def _nearest(mentions: list[_EntityRow], tokens: range) -> _EntityRow | None:
    index = bisect_left(mentions, tokens.start, key=lambda row: row.first)
    return min(
        mentions[max(index - 1, 0) : index + 1],
        key=lambda row: max(tokens.start - row.last, row.first - tokens[-1]),
        default=None,
    )


def _character(person: Person, mentions: _MentionRows, words: Words) -> dict[str, Any]:
    attached: dict[str, list[dict[str, Any]]] = {key: [] for key in _ROLES.values()}
    for _, mention in mentions:
        for role, offset in mention.attributes:
            for token in _tokens_of(words, Span(offset, offset + 1)):
                attached[_ROLES[role]].append({"w": words.forms[token], "i": token})
    pronouns = sum(row.prop == "PRON" for row, _ in mentions)
    return {
        **attached,
        "id": person.id,
        "g": _gender(person, pronouns),
        "count": len(mentions),
        "mentions": {key: _counted(mentions, prop) for key, prop in _FORMS.items()},
        "name": person.name,
    }


def _counted(mentions: _MentionRows, prop: str) -> list[dict[str, Any]]:
    counts = Counter(row.text for row, _ in mentions if row.prop == prop)
    return [{"c": count, "n": text} for text, count in counts.most_common()]


def _gender(person: Person, pronouns: int) -> dict[str, Any] | None:
    """Only the probability of the gender in force is known; the other two share the rest."""
    if person.gender not in _PRONOUNS:
        return None
    chosen, probability = _PRONOUNS[person.gender], person.gender_confidence
    others = dict.fromkeys(_PRONOUNS.values(), round((1 - probability) / 2, 3))
    inference = dict.fromkeys(_PRONOUN_CATEGORIES, 0.0) | others | {chosen: probability}
    return {"inference": inference, "argmax": chosen, "max": probability, "total": pronouns}

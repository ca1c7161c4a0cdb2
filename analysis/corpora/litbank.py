"""LitBank (Bamman and colleagues, CC BY 4.0), put back into printed form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from analysis.document.spans import Span
from analysis.errors import UserError

# These come from the novels on which speakers are tested, so nothing is trained on them.
_FROM_PDNC_TEST_NOVELS = ("1342_", "2891_", "5230_", "541_")
_EVERY = 9  # every ninth excerpt is for testing

_FORMS = {"PROP": "name", "NOM": "noun", "PRON": "pronoun"}
_CLINGS_LEFT = re.compile(r"(?i)[.,;:!?)\]”’]+|n['’]t|['’](?:s|d|ll|re|ve|m)|--+|—")
_CLINGS_RIGHT = re.compile(r"[(\[“‘]|--+|—")
_OPENERS = ("“", "‘", '"', "'")
_CLOSERS = ("”", "’", '"', "'")


@dataclass(frozen=True)
class GoldMention:
    span: Span
    type: str
    form: str
    entity: str  # unique in the excerpt; a mention that corefers with nothing has its own


@dataclass(frozen=True)
class Excerpt:
    name: str
    text: str
    mentions: tuple[GoldMention, ...]
    events: tuple[Span, ...]


def read_split(root: Path, split: str) -> list[Excerpt]:
    """The excerpts for `training` or for `test`."""
    files = sorted((root / "coref").glob("*.ann"), key=lambda file: file.name)
    if not files:
        raise UserError(f"There is no LitBank in {root}.")
    test = files[_EVERY - 1 :: _EVERY]
    training = [f for f in files if f not in test and not f.name.startswith(_FROM_PDNC_TEST_NOVELS)]
    return [read_excerpt(root, file.stem) for file in {"training": training, "test": test}[split]]


def read_excerpt(root: Path, name: str) -> Excerpt:
    lines = (root / "coref" / f"{name}.txt").read_text(encoding="utf-8").rstrip("\n").split("\n")
    sentences = [line.split(" ") for line in lines]
    speech = {
        (int(row[2]), int(row[3]), int(row[4]), int(row[5]))
        for row in _rows(root / "quotations" / f"{name}.ann")
        if row[0] == "QUOTE"
    }
    text, spans = printed(sentences, speech)

    rows = list(_rows(root / "coref" / f"{name}.ann"))
    entities = {row[1]: row[2] for row in rows if row[0] == "COREF"}
    mentions = {}
    for kind, key, *fields in rows:
        if kind == "MENTION":
            line, first, last_line, last = map(int, fields[:4])
            span = Span(spans[line][first].start, spans[last_line][last].end)
            mentions[span] = GoldMention(span, fields[5], _FORMS[fields[6]], entities.get(key, key))

    tagged = [row for row in _rows(root / "events" / f"{name}.tsv") if len(row) > 1]
    flat = [span for sentence in spans for span in sentence]
    events = [span for span, row in zip(flat, tagged, strict=True) if row[1] == "EVENT"]
    return Excerpt(name, text, tuple(mentions[span] for span in sorted(mentions)), tuple(events))


def printed(
    sentences: Sequence[Sequence[str]], speech: set[tuple[int, int, int, int]]
) -> tuple[str, list[list[Span]]]:
    """The text as a book would print it, and each token's span in it.

    LitBank keeps no paragraphs. One begins here at a sentence that opens with a quotation mark,
    and after a sentence that closes with one.
    """
    opens = {(line, token) for line, token, _, _ in speech}
    closes = {(line, token) for _, _, line, token in speech}
    text = ""
    spans: list[list[Span]] = []
    inside = False
    glued = True
    for line, tokens in enumerate(sentences):
        if line and _starts_paragraph(sentences[line - 1], tokens):
            text, glued = text + "\n\n", True
        spans.append([])
        for position, token in enumerate(tokens):
            opening = bool(_CLINGS_RIGHT.fullmatch(token))
            closing = bool(_CLINGS_LEFT.fullmatch(token))
            if token in ('"', "'"):
                known = (line, position) in opens or position == 0
                guessed = token == '"' and not inside and (line, position) not in closes
                opening = known or guessed
                closing = not opening
                inside = opening if token == '"' else inside
            text += "" if glued or closing else " "
            spans[-1].append(Span(len(text), len(text) + len(token)))
            text += token
            glued = opening
    return text, spans


def _starts_paragraph(before: Sequence[str], tokens: Sequence[str]) -> bool:
    if before[-1] in _CLOSERS:
        return not tokens[0].islower()
    return tokens[0] in _OPENERS


def _rows(file: Path) -> Iterator[list[str]]:
    return (line.split("\t") for line in file.read_text(encoding="utf-8").split("\n") if line)

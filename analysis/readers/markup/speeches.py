"""The speeches that markup states: a play that is set as a table, and TEI's `said` in prose."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from analysis.document.names import fold
from analysis.document.spans import Span, overlapping, trim
from analysis.readers.document import PLAY, Document, Role, Script, Speech
from analysis.readers.markup.paragraphs import DIRECTION, LINE, PERSONA, SAID, Mark
from analysis.readers.plays import headings
from analysis.readers.plays.roles import readable_name, roles

_BRACKETED = re.compile(r"\[[^\[\]]*+\]|\([^()]*+\)")
_MARKS = "“”\"«»„‘’'—– \xa0\u202f"
_QUOTED = re.compile(r'[“«„]|(?<!\S)["‘](?=\w)')
# In a play, speeches are most of the text; a novel may hold a table or quote a scene.
_LEAST_SPOKEN = 0.4
# With more quotations than this for each `said`, the file has marked only some of its speech.
_MOST_UNMARKED = 0.25


def with_speeches(document: Document, marks: Sequence[Mark]) -> Document:
    """Return the document with the script that its marks state, if they state one."""
    marks = sorted(mark for mark in marks if document.body.covers(mark.span))
    return _as_play(document, marks) or _with_said(document, marks)


def _as_play(document: Document, marks: Sequence[Mark]) -> Document | None:
    text, label = document.text, ""
    directions = [mark.span for mark in marks if mark.role == DIRECTION]
    rows: dict[int, tuple[str, list[Span]]] = {}
    letters = list(text) if any(mark.role == PERSONA for mark in marks) else []
    for mark in marks:
        if mark.role == PERSONA:
            label = _BRACKETED.sub("", text[slice(*mark.span)]).strip(" .:,\n")
            # The name goes on a line of its own, as in a printed play.
            if text[mark.span.end : mark.span.end + 1] == " ":
                letters[mark.span.end] = "\n"
        elif mark.role == LINE and label:
            cuts = [directions[index] for index in overlapping(directions, mark.span)]
            cuts += [Span(*found.span()) for found in _BRACKETED.finditer(text, *mark.span)]
            rows.setdefault(mark.number, (label, []))[1].extend(_without(text, mark.span, cuts))
    spoken = [(label, stretches) for label, stretches in rows.values() if stretches]
    size = sum(end - start for _, stretches in spoken for start, end in stretches)
    labels = Counter(label for label, _ in spoken)
    if size < _LEAST_SPOKEN * (document.body.end - document.body.start) or not (
        1 < len(labels) <= len(spoken) / 2
    ):
        return None
    spellings = {fold(label): readable_name(label) for label in labels}
    names = {label: spellings[fold(label)] for label in labels}
    speeches = tuple(Speech(names[label], tuple(stretches)) for label, stretches in spoken)
    found = headings.find_play_headings(text, document.body)
    first = headings.first_heading(found, speeches[0].stretches[0].start)
    body = Span(first.span.start if first else document.body.start, document.body.end)
    divisions = headings.divisions([one for one in found if one.span.start >= body.start])
    return replace(
        document,
        text="".join(letters),
        body=body,
        sections=headings.play_sections(divisions, speeches, body.end) or document.sections,
        form=PLAY,
        script=Script(roles(names), speeches),
        skipped=tuple(skip for skip in document.skipped if body.covers(skip.span)),
    )


def _with_said(document: Document, marks: Sequence[Mark]) -> Document:
    text, end, last = document.text, 0, 0
    turns: list[tuple[str, list[Span]]] = []
    for mark in (mark for mark in marks if mark.role == SAID):
        words = text[slice(*mark.span)]
        start = mark.span.end - len(words.lstrip(_MARKS))
        span = Span(start, start + len(words.strip(_MARKS)))
        if span.end == span.start:
            continue
        # A speaker goes on after the "she said" in the same paragraph.
        goes_on = turns and turns[-1][0] == mark.value and "\n\n" not in text[end : span.start]
        if mark.number != last and not goes_on:
            turns.append((mark.value, []))
        turns[-1][1].append(span)
        end, last = span.end, mark.number
    said = [Span(start - 2, end) for _, stretches in turns for start, end in stretches]
    quoted = (Span(*found.span()) for found in _QUOTED.finditer(text, *document.body))
    unmarked = sum(next(overlapping(said, span), None) is None for span in quoted) if said else 0
    if not turns or unmarked > _MOST_UNMARKED * len(turns):
        return document
    names = defaultdict(str, {fold(name): name for name, _ in turns if name})
    speeches = (Speech(names[fold(name)], tuple(stretches)) for name, stretches in turns)
    script = Script(speeches=tuple(speeches), roles=tuple(map(Role, filter(None, names.values()))))
    return replace(document, script=script)


def _without(text: str, span: Span, cuts: Iterable[Span]) -> list[Span]:
    """The parts of the span between the cuts, where they hold a word."""
    parts, start = [], span.start
    for cut in [*sorted(cuts), Span(span.end, span.end)]:
        parts.append(trim(text, Span(start, max(start, cut.start))))
        start = max(start, cut.end)
    return [part for part in parts if any(map(str.isalnum, text[slice(*part)]))]

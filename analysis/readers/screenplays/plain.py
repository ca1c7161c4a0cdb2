"""The reader for screenplays in plain text, as script archives keep them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from analysis.document.spans import Span
from analysis.readers import gutenberg
from analysis.readers.document import Document, merged_skips
from analysis.readers.screenplays import fountain
from analysis.readers.screenplays.elements import ElementKind, ScriptElement, as_screenplay
from analysis.readers.screenplays.layout import Line, elements_of, measure_layout, typed_lines
from analysis.readers.screenplays.lines import ARCHIVE_HEADER, title_and_writer

# Only films have these.
_FILM_TERM = re.compile(
    r"\n[ \t\f\xa0]*+(?:\w{1,5}\.?[ \t]++)?"
    r"(?:(?:INT|EXT|INTERIOR|EXTERIOR|I/E)[ ./:-]"
    r"|(?i:int|ext)\.|FADE IN|(?:CUT|DISSOLVE) TO:|Cut to:)"
)
# Ten pages and more, however wide the indents: no film goes so long without a scene heading.
_OPENING = 40_000
# Films have about eight speeches to a scene; a play with one stray "INTERIOR" has hundreds.
_MOST_SPEECHES_PER_TERM = 60
# Even films of action are a fifth dialogue; a novel that quotes a script has far less.
_LEAST_DIALOGUE = 0.08
# A title page has few lines, so more than this before the first scene is script.
_TITLE_PAGE_LINES = 30
_MENU_LINES = 300  # of an archive's site, above that
_CLOSING = re.compile(r"THE END|END|FADE (?:OUT|TO BLACK)|CUT TO BLACK")
_ARCHIVE_FOOTER = re.compile(
    r"(?i)(?:writers?|genres?) ?:|user comments$|back to \w+$|privacy policy$|submit scripts?$"
    r"|scripts? provided for educational|more scripts can be found"
)
_FADE_IN = re.compile(r"(?:FADE[ -](?:IN|UP)|(?:OVER|ON) BLACK|BLACK SCREEN)\b", re.IGNORECASE)
_CREDIT = re.compile(r".*\b(?:by|draft|screenplay|script)\b", re.IGNORECASE)
_NO_LAYOUT = (
    "The script has neither indents nor blank lines, so action after a speech is read as speech."
)


def read_screenplay(document: Document, *, forced: bool = False) -> Document | None:
    """The plain-text document as a screenplay, or None if it is not one."""
    text, start = document.text, document.body.start
    opening = f"\n{text[:_OPENING]}\n{text[start : start + _OPENING]}"
    if not forced and not _FILM_TERM.search(opening):
        return None
    # The prose reader may have taken the first scenes for front matter.
    whole = replace(document, body=gutenberg.find_body(text)[0])
    screenplay = _read(whole)
    # A numbered shot looks like a running head.
    numbers = (skip for skip in document.skipped if skip.reason == "page_number")
    screenplay = replace(screenplay, skipped=merged_skips(text, numbers, screenplay.body))
    if not screenplay.script or not screenplay.script.speeches:
        return None
    return screenplay if forced or _is_convincing(screenplay) else None


def _read(document: Document) -> Document:
    lines, shown = typed_lines(document.text, document.body)
    layout = measure_layout(lines)
    script = document.text[document.body.start : document.body.end]
    if not (layout.stepped or layout.spaced or layout.solid) and fountain.has_markup(script):
        return fountain.as_fountain(document)

    elements = list(elements_of(lines, layout))
    page = _title_page(lines, elements)
    title, author = title_and_writer(line.words for line in page)
    body = Span(lines[len(page)].span.start, _end(lines)) if lines else document.body
    unclear = (_NO_LAYOUT,) if layout.solid and not layout.stepped else ()
    titled = replace(
        document,
        body=body,
        title=title or document.title,
        author=author or document.author,
        warnings=document.warnings + unclear,
    )
    return as_screenplay(titled, [e for e in elements if body.covers(e.span)], shown)


def _title_page(lines: Sequence[Line], elements: Sequence[ScriptElement]) -> Sequence[Line]:
    """The lines before the first scene, if they are few and are not already the film."""
    is_saved = any(ARCHIVE_HEADER.search(line.words) for line in lines[:_TITLE_PAGE_LINES])
    for index, line in enumerate(lines[: _MENU_LINES if is_saved else _TITLE_PAGE_LINES]):
        if elements[index].kind is ElementKind.SCENE or _FADE_IN.match(line.words):
            return lines[: _end_of_credits(lines[:index], elements)]
    return ()


def _end_of_credits(lines: Sequence[Line], elements: Sequence[ScriptElement]) -> int:
    credited = [index for index, line in enumerate(lines) if _CREDIT.match(line.words)]
    cues = [index for index in range(len(lines)) if elements[index].kind is ElementKind.CUE]
    if not credited:
        is_bare_title = len(lines) == 1 and lines[0].words.isupper()
        return 1 if is_bare_title else 0
    # The line after a credit is the writer's name, in capitals or not.
    return next((cue for cue in cues if cue > credited[-1] + 1), len(lines))


def _end(lines: Sequence[Line]) -> int:
    """Archives add their own lines after the script, often beginning with its title again."""
    last = list(lines[-_TITLE_PAGE_LINES:])
    footer = next(
        (at for at, line in enumerate(last) if at and _ARCHIVE_FOOTER.match(line.words)), 0
    )
    if footer:
        is_titled = footer > 1 and last[footer - 1].words[-1].isalnum()
        last = last[: footer - (is_titled and not _CLOSING.match(last[footer - 1].words))]
    closing = (line for line in last if line.words.rstrip(".") == "THE END")
    return max((line.span.end for line in closing), default=last[-1].span.end)


def _is_convincing(screenplay: Document) -> bool:
    text, speeches = screenplay.text, screenplay.script.speeches if screenplay.script else ()
    script = text[screenplay.body.start : screenplay.body.end]
    terms = len(_FILM_TERM.findall("\n" + script))
    spoken = sum(len(text[a:b].split()) for speech in speeches for a, b in speech.stretches)
    return (
        len(speeches) <= max(terms, len(screenplay.sections)) * _MOST_SPEECHES_PER_TERM
        and spoken >= len(script.split()) * _LEAST_DIALOGUE
    )

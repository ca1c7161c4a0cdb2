"""A play's headings (cast list, acts, scenes, prologue, epilogue) and the sections they make."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analysis.document.spans import Span
from analysis.readers import headings
from analysis.readers.document import Section, Speech, one_line

CAST, PROLOGUE, ACT, SCENE, SETTING, EPILOGUE = "cast prologue act scene setting epilogue".split()

# The stems of ordinals in the Folio's Latin and in Italian and Spanish, then in German.
_STEMS = (
    "prim|primer se[cg][uo]nd ter[tc][ie]r?|terz [qc]uart quint se[xs]t septim octav non decim",
    "erst zweit dritt viert fünft sechst siebent acht neunt zehnt",
)
_ORDINALS = [
    (re.compile(f"(?:{stem})(?:us|a|o|er?)", re.IGNORECASE), number)
    for row in _STEMS
    for number, stem in enumerate(row.split(), 1)
]
_NUMBER = "(?:" + "|".join([headings.NUMBER, *(rf"{p.pattern}\b" for p, _ in _ORDINALS)]) + ")"
_ACT = "act(?:e|o|us)?|akt|aufzug|atto"
_SCENE = "sc[eè]n[ea]|sc[oa]ena|escena|szene|auftritt"
_NUMBERED = {
    kind: re.compile(
        rf"(?:(?P<word>{words})\.? {{1,3}}(?:the )?{within}(?P<after>{_NUMBER})"
        rf"|(?:the )?(?P<before>{_NUMBER})\.? (?P<noun>{words})\b)"
        r"(?:$|[_*]*+ ?[-.,:;—–\]]++[-\s_*—–]*+|\s++(?=(?-i:[A-ZÀ-Ý(\[_])))",
        re.IGNORECASE,
    )
    # "Scene 2.IV" is the fourth scene of the second act.
    for kind, words, within in (
        (ACT, _ACT, ""),
        (SCENE, _SCENE, r"(?:(?P<act>\d\d?|[ivx]{1,4})[.:-])?"),
    )
}
_UNNUMBERED = {
    CAST: r"(?:the |list of )?(?:dramatis person(?:ae|æ|e)|personnages|personen|personajes|acteurs"
    r"|(?:persons|characters|people|cast)(?: represented| (?:of|in) the \w+| of characters)?)[.:]?",
    PROLOGUE: r"(?:the )?(?P<word>prologue|prolog|induction)\.?",
    EPILOGUE: r"(?:the )?(?P<word>epilogue|épilogue|epilog)\.?",
    SETTING: r"(?:the )?(?:scene|setting)(?:$|_?[-.:—–]++[-\s_—–]*+(?P<place>.*))",
}
_CANDIDATE = re.compile(
    rf"^[^\w\n]*+_?(?:[\w-]++\.? ){{0,2}}(?:{_ACT}|{_SCENE}|setting|[pe]\w{{2}}log|épilog|induction"
    r"|person|characters|people|cast|acteurs).*",
    re.IGNORECASE | re.MULTILINE,
)
# The rest of a heading that wraps, which is never more than a line or two.
_WRAPPED = re.compile(r"(?:\n[^\S\n]*+\S.*){1,2}(?=\n[^\S\n]*\n)")
_SENTENCE = re.compile(r"\s++([^\[(.][^.]{0,120})\.")
_OPENS_SCENE = re.compile(r"[^\S\n]*(?:\n[^\S\n]*+(?:\n|[\[(]|Enter|[A-Z ]{2,30}[.:])|\Z)")


class PlayHeading(NamedTuple):
    """A heading of one of the kinds from `CAST` to `EPILOGUE`."""

    kind: str
    span: Span
    title: str = ""
    number: int = 0
    place: str = ""
    act: int = 0  # if a scene's number gives it


class Division(NamedTuple):
    """An act, a scene or a prologue."""

    start: int
    title: str
    part: str = ""
    place: str = ""
    within: str = ""  # the title of the division that holds it


def find_play_headings(text: str, body: Span) -> list[PlayHeading]:
    """Every heading of a plain-text play, including those in a list of contents."""
    lines = _CANDIDATE.finditer(text, body.start, body.end)
    return [heading for line in lines for heading in _read(text, line)]


def after_scene_number(heading: str) -> tuple[str, str]:
    """A scene's heading cut into its number, as printed, and whatever follows that."""
    match = _NUMBERED[SCENE].match(heading)
    return (match[0], heading[match.end() :]) if match else (heading, "")


def tidy_place(words: str) -> str:
    """A scene's setting, without markup or the punctuation around it."""
    return one_line(re.sub(r"[_\[\]]", "", words)).strip(" .:-—–")


def first_heading(headings: Sequence[PlayHeading], dialogue: int) -> PlayHeading | None:
    """The heading that opens the play, given an offset in its first dialogue.

    Going back from there, the play's own headings count down. Those of a contents list do not.
    """
    first = None
    for heading in reversed(headings):
        if heading.span.start > dialogue or heading.kind == SETTING:
            continue
        if heading.kind == CAST or (first and not _precedes(heading, first)):
            break
        first = heading
    return first


def divisions(headings: Sequence[PlayHeading]) -> list[Division]:
    """The acts, scenes, prologues and epilogues that the headings open."""
    found: list[Division] = []
    act = within = ""
    has_acts = any(heading.kind == ACT for heading in headings)
    for heading in headings:
        start = heading.span.start
        if heading.kind == SCENE:
            if heading.act and not has_acts:
                act = within = f"{'Acte' if 'è' in heading.title else 'Act'} {heading.act}"
            found.append(Division(start, heading.title, act, heading.place, within))
        elif heading.kind == ACT:
            act = within = heading.title
            found.append(Division(start, act, act, heading.place))
        elif heading.kind == PROLOGUE and act:
            found.append(Division(start, heading.title, act, within=within))
        elif heading.kind in (PROLOGUE, EPILOGUE):
            act, within = "", heading.title
            found.append(Division(start, heading.title))
        elif heading.kind == SETTING and found and not found[-1].place:
            found[-1] = found[-1]._replace(place=heading.place)
    return found


def play_sections(
    divisions: Sequence[Division], speeches: Sequence[Speech], end: int
) -> tuple[Section, ...]:
    """The sections. An act's heading joins its first scene, unless somebody speaks between."""
    starts = [speech.stretches[0].start for speech in speeches]
    found = []
    opened: Division | None = None
    for division, following in zip(divisions, [*divisions[1:], None], strict=False):
        stop = following.start if following else end
        is_silent = bisect_left(starts, division.start) == bisect_left(starts, stop)
        if is_silent and following and following.within == division.title:
            opened = opened or division
            continue
        title = ", ".join(filter(None, [division.within, division.title]))
        span = Span((opened or division).start, stop)
        if span.end > span.start:
            place = division.place or (opened.place if opened else "")
            found.append(Section(title, span, division.part, place))
        opened = None
    return tuple(found)


def _read(text: str, line: re.Match[str]) -> Iterator[PlayHeading]:
    words, span = line[0].strip().strip("#=*_[] \t"), Span(*line.span())
    if not words[:1].isupper() and not words[:1].isdigit():
        return
    for kind, pattern in _UNNUMBERED.items():
        if match := re.fullmatch(pattern, words, re.IGNORECASE):
            # With verse right under it, "PROLOGUE" is the name of a speaker.
            if kind in (PROLOGUE, EPILOGUE) and not _OPENS_SCENE.match(text, span.end):
                return
            found = match.groupdict("")
            title = found.get("word", "").capitalize()
            place = found.get("place", "")
            if kind == SETTING and not place and (below := _SENTENCE.match(text, span.end)):
                place = below[1]
            yield PlayHeading(kind, span, title, place=tidy_place(place))
            return
    act = _NUMBERED[ACT].match(words)
    rest = words[act.end() :] if act else words
    scene = _NUMBERED[SCENE].match(rest)
    rest = rest[scene.end() :] if scene else rest
    if (act or scene) and rest and (wrapped := _WRAPPED.match(text, span.end)):
        is_open = rest[-1].isalpha() or rest[-1] == ","
        if is_open and not re.search(r":|\n\s*(?:Sc|Enter|\[|[A-Z ]{3,30}[.\n])", wrapped[0]):
            rest, span = rest + wrapped[0], Span(span.start, wrapped.end())
    if act:
        yield _numbered(ACT, act, span, "" if scene else rest)
    if scene:
        yield _numbered(SCENE, scene, span, rest)


def _numbered(kind: str, match: re.Match[str], span: Span, place: str) -> PlayHeading:
    written = match["after"] or match["before"]
    foreign = (number for pattern, number in _ORDINALS if pattern.fullmatch(written))
    number = next(foreign, 0) or headings.number_value(written)
    word = (match["word"] or match["noun"]).capitalize()
    word = {"Actus": "Act", "Scoena": "Scene", "Scaena": "Scene"}.get(word, word)
    act = headings.number_value(match["act"]) if kind == SCENE and match["act"] else 0
    return PlayHeading(kind, span, f"{word} {number}", number, tidy_place(place), act)


def _precedes(earlier: PlayHeading, later: PlayHeading) -> bool:
    if later.kind == SCENE:
        return earlier.kind != SCENE or (earlier.act, earlier.number) < (later.act, later.number)
    if later.kind == ACT and later.number > 1:
        return earlier.kind != ACT or earlier.number < later.number
    return earlier.kind == PROLOGUE and earlier.title != later.title

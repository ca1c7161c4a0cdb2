"""Find the names that introduce speeches, in whichever style the edition prints them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analysis.document.names import fold
from analysis.document.spans import Span, overlapping

_CAPITAL = "A-ZÀ-ÖØ-ÞŒĀ-ſΑ-ΩЁА-Я"
_TITLE = r"(?i:mrs?|ms|dr|st|rev|mme|mlle|prof|\d(?:st|nd|rd|d|th)?)\."
_WORD = (
    rf"(?:{_TITLE}(?= )|[{_CAPITAL}][^\W\d_]*+(?:['’-][^\W\d_]*+){{0,3}}+|\d\d?(?:st|nd|rd|th)?)"
)
_LINK = r"(?:,? (?:and|et|und|&|of|the|of the|to|de|du|la|von|van) |, | ?/ ?| )"
_NAME = rf"{_WORD}(?:{_LINK}{_WORD}){{0,6}}"
_ASIDE = r"(?:,? ?_?(?:\([^()]{1,300}\)|\[[^\[\]]{1,300}\])_?)?"
_CUE = re.compile(
    rf"^(?P<indent>[ \t]*+)(?:"
    rf"(?P<emphasis>_|\*\*?|=)(?P<marked>{_WORD}(?:\.?{_LINK}{_WORD}){{0,6}})"
    rf"(?P<inner>[.:]?)(?P=emphasis)|(?P<name>{_NAME}))"
    rf"(?:{_ASIDE}(?P<mark>\.(?!\.| \.)| ?:)(?:--|—|(?=\s|_?[\[(]))"
    rf"|{_ASIDE}(?=[ \t]*+$)"
    r"|(?P<manner>, _?[a-zà-ÿ][^\n.]{1,80}\._?)(?=[ \t]*+$)"
    rf"|(?(emphasis){_ASIDE}(?= )|(?: \[[^\[\]]{{1,300}}\])(?= )))",
    re.MULTILINE,
)
_UNMARKED = re.compile(
    rf"\n\n(?P<indent>[ \t]*+)(?P<name>[{_CAPITAL}]{{2,20}}(?: [{_CAPITAL}]{{2,20}})?)"
    rf"(?= +[{_CAPITAL}])"
)
_SECOND_PART = re.compile(rf" ({_NAME})\.(?=\s)")
_NO_NAME = re.compile(
    r"(?:(?:re-)?enter|exit|exeunt|manet|chapter|chapitre|letter|book|part|volume|end of|notes?"
    r"|episode|instal?lment|(?:arc|day|week|night) \d+"
    r"|footnotes?|illustration|int|ext)\b.*|(?:the )?(?:end|curtain|song|scene|place|finis|fin"
    r"|contents|flourish|alarums?|sennet|music|dance|pause|blackout|title|author|rideau)|[\d ]+"
    r"|[ivx]+|yes|no|oh?|ah|well|why|what|nay|ay|come|good|so|now|there|farewell|oui|non"
)
_EVERYBODY = frozenset(["all", "both", "omnes", "tous"])
_LINE_ABOVE = re.compile(r"(?:^|\n)([^\n]*)\n\Z")
_REST_OF_LINE = re.compile(r"[ \t]*+(?:(?P<end>\n|\Z)(?P<blank>[ \t]*+(?:\n|\Z))?)?")
_ENDS_DIRECTION = re.compile(
    r"[\])]_?\.?\s*\Z|^\W*(?:Enter|Re-enter|Exit|Exeunt)\b.*\s*\Z", re.MULTILINE
)

# Enough of the text above a name to hold a line or two of direction.
_LOOK_BACK = 160
# A dozen lines.
_LONG_DIRECTION = 800
# "Ant. S." and "Capt. Absolute." are names in two parts if the first is this short...
_LONGEST_ABBREVIATION = 4
# ...and this share of its uses go on in the same few ways, which speeches do not.
_TWO_PART_SHARE = 0.8
# Where fewer names than this follow an empty line, empty lines do not divide the speeches.
_SPACED_SHARE = 0.7


class CueStyle(NamedTuple):
    """How an edition prints a speaker's name."""

    face: str  # "capitals", "emphasis" or "plain"
    mark: str  # ".", ":" or none
    speech: str  # "beside", "below" or, after an empty line, "apart"


class Cue(NamedTuple):
    """The name that introduces a speech."""

    name: str
    span: Span  # from the line's start to where the speech may begin
    style: CueStyle
    indent: int
    opens_paragraph: bool


def candidates(text: str, body: Span) -> Iterator[Cue]:
    """Every line that begins as a speech would, in any style."""
    for match in _CUE.finditer(text, body.start, body.end):
        name = match["marked"] or match["name"]
        # Time is a chorus in some plays, and in others a line under the cast list.
        if _NO_NAME.fullmatch(fold(name)) or fold(match[0]) == "time:":
            continue
        in_capitals = re.sub(_LINK, "", name).isupper()
        if match["manner"] and not in_capitals:
            continue
        face = "emphasis" if match["emphasis"] else "capitals" if in_capitals else "plain"
        mark = (match["mark"] or match["inner"] or "." * bool(match["manner"])).strip()
        above = _LINE_ABOVE.search(text[max(0, match.start() - _LOOK_BACK) : match.start()])
        style = CueStyle(face, mark, _speech_position(text, match.end()))
        opens = above is None or not above[1].strip()
        yield Cue(name, Span(*match.span()), style, len(match["indent"]), opens)


def _speech_position(text: str, offset: int) -> str:
    rest = _REST_OF_LINE.match(text, offset)
    if rest is None or rest["end"] is None:
        return "beside"
    return "below" if rest["blank"] is None else "apart"


def find_cues(text: str, body: Span, headings: Sequence[Span]) -> list[Cue]:
    """The candidates that fit the style which most of the recurring names have."""
    found = [cue for cue in candidates(text, body) if not _any_overlap(headings, cue.span)]
    found = _with_second_parts(text, found)
    found = [_with_partner(text, cue) for cue in found]
    if not found:
        return []
    uses = Counter(fold(cue.name) for cue in found)
    recurring = [cue for cue in found if uses[fold(cue.name)] > 1] or found
    votes: Counter[CueStyle] = Counter()
    for cue in recurring:
        # A short line of verse looks like a plain name more often than like one in capitals.
        votes[cue.style] += 1 + cue.opens_paragraph + (cue.style.face != "plain")
    style = votes.most_common(1)[0][0]
    typical = [cue for cue in found if cue.style == style]
    is_spaced = sum(cue.opens_paragraph for cue in typical) >= len(typical) * _SPACED_SHARE
    names = Counter(fold(cue.name) for cue in typical if cue.opens_paragraph or not is_spaced)
    known = {name for name, count in names.items() if count > 1} | _EVERYBODY
    indent = Counter(cue.indent for cue in typical).most_common(1)[0][0]
    edition = _Edition(style, indent, is_spaced, frozenset(known))
    cues = [cue for cue in found if edition.accepts(text, cue)]
    if style.face == "capitals" and style.speech == "beside":
        cues += _unmarked(text, body, edition, [cue.span for cue in cues])
    return sorted(cues, key=lambda cue: cue.span)


def _unmarked(text: str, body: Span, edition: "_Edition", taken: list[Span]) -> Iterator[Cue]:
    """Known names that have lost their full stop: "HORATIO It would be spoke to."."""
    for match in _UNMARKED.finditer(text, body.start, body.end):
        span = Span(match.start("indent"), match.end())
        if fold(match["name"]) in edition.known and not _any_overlap(taken, span):
            yield Cue(match["name"], span, edition.style, len(match["indent"]), True)


def _any_overlap(spans: Sequence[Span], target: Span) -> bool:
    return next(overlapping(spans, target), None) is not None


class _Edition(NamedTuple):
    style: CueStyle
    indent: int
    is_spaced: bool
    known: frozenset[str]

    def accepts(self, text: str, cue: Cue) -> bool:
        face, mark, speech = cue.style
        is_known = fold(cue.name) in self.known
        above = text[max(0, cue.span.start - _LOOK_BACK) : cue.span.start]
        if not cue.opens_paragraph and _is_in_brackets(text, cue):
            return False
        if self.is_spaced and not cue.opens_paragraph:
            is_clear = face != "plain" and (cue.style, cue.indent) == (self.style, self.indent)
            has_room = is_clear or _ends_unit(above)
            return is_known and has_room and cue.style[:2] == self.style[:2]
        if speech == "apart" and self.style.speech != "apart":
            return is_known and face == self.style.face != "plain"
        if face != self.style.face:
            is_slip = cue.opens_paragraph and cue.style[1:] == self.style[1:]
            return is_slip and (is_known or face == "capitals" or _is_mostly_capitals(cue.name))
        if face != "plain":
            return is_known or bool(mark) or cue.opens_paragraph or cue.style == self.style
        if mark != self.style.mark:
            return is_known and cue.opens_paragraph
        if is_known or mark == ":":
            return cue.opens_paragraph or cue.indent == self.indent
        if cue.style != self.style or cue.indent != self.indent:
            return False
        if not self.is_spaced:
            return self.indent > 0 or cue.opens_paragraph or _ends_unit(above)
        # After a direction the last speaker may go on with a short sentence, such as "Madam."
        last_direction = above.rstrip().rpartition("\n\n")[2]
        return not _ENDS_DIRECTION.search(above) or cue.name.split()[-1] in last_direction


def _is_in_brackets(text: str, cue: Cue) -> bool:
    """Whether a direction that opened above closes below, so that its line only wraps here."""
    above = text[max(0, cue.span.start - _LONG_DIRECTION) : cue.span.start]
    below = text[cue.span.start : cue.span.start + _LONG_DIRECTION]
    return above.rfind("[") > above.rfind("]") and "]" in below.partition("[")[0]


def _ends_unit(above: str) -> bool:
    """Whether the line above is a heading or a direction, and so no sentence runs on."""
    line = above.rstrip().rpartition("\n")[2].strip()
    return line.upper().startswith(("ACT", "SCENE")) or bool(_ENDS_DIRECTION.search(line))


def _is_mostly_capitals(name: str) -> bool:
    return sum(map(str.isupper, name)) > sum(map(str.islower, name))


def _with_partner(text: str, cue: Cue) -> Cue:
    """Two who speak together may share a line, each with a full stop."""
    partner = cue.style == ("capitals", ".", "beside") and _SECOND_PART.match(text, cue.span.end)
    if not partner or not partner[1].isupper() or _speech_position(text, partner.end()) != "below":
        return cue
    span, style = Span(cue.span.start, partner.end()), cue.style._replace(speech="below")
    return cue._replace(name=f"{cue.name} and {partner[1]}", span=span, style=style)


def _with_second_parts(text: str, cues: list[Cue]) -> list[Cue]:
    """Lengthen the names that have a full stop inside them."""
    longer: dict[str, dict[Cue, Cue]] = defaultdict(dict)
    for cue in cues:
        is_short = len(cue.name.split()[-1]) <= _LONGEST_ABBREVIATION
        second = is_short and cue.style.mark == "." and _SECOND_PART.match(text, cue.span.end)
        if second and cue.style.face != "emphasis" and not _NO_NAME.fullmatch(fold(second[1])):
            longer[cue.name][cue] = cue._replace(
                name=f"{cue.name}. {second[1]}",
                span=Span(cue.span.start, second.end()),
                style=cue.style._replace(speech=_speech_position(text, second.end())),
            )
    uses = Counter(cue.name for cue in cues)
    chosen: dict[Cue, Cue] = {}
    for name, pairs in longer.items():
        counts = Counter(cue.name for cue in pairs.values() if cue.style.speech != "apart")
        if (
            len(name) == 1
            or sum(n for n in counts.values() if n > 1) >= uses[name] * _TWO_PART_SHARE
        ):
            chosen |= pairs
    return [chosen.get(cue, cue) for cue in cues]

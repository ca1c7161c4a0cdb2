"""Scene headings, and the places that they name."""

import re

from analysis.readers.document import one_line

_NUMBER = r"[A-Z]{0,2}-?\d{1,4}[A-Z]{0,2}\.?"
_SIDE = r"(?:INTERIOR|EXTERIOR|INT|EXT)"
_SIDES = rf"(?:{_SIDE}(?:\.? ?[/&-] ?{_SIDE}\b)?|I\.?/E|E\.?/I)"
# Older scripts run a transition, the heading and the first shot together in one paragraph.
_LEAD_IN = r"(?i:(?:[a-z-]{1,12} ){0,3}?(?:to|fade[ -]in): )"
_HEADING = re.compile(
    rf"(?:(?P<number>{_NUMBER})\s+)?{_LEAD_IN}?"
    rf"(?P<heading>(?:{_SIDES}(?=[ .:-])|EST\.|(?:Int|Ext)\.).*)"
)
_OPENING = re.compile(rf"(?:{_SIDES}|EST)\b[ .:-]*", re.IGNORECASE)
_RIGHT_NUMBER = re.compile(rf"(?:\s\s|\t){_NUMBER}$|#[\w.-]+#$")
_FIRST_SHOT = re.compile(
    r"[.:] (?:(?:\w+\.? ){1,2}[Ss]hot\b|Close[ -]?up|Close\b|Med\.|Full\b|Long\b)|(?<=\w\w):|$"
)
_DIVIDER = re.compile(r"( -+ ?|-+ |--+| ?[–—\x96\x97] ?|[,.] |-(?=(?i:DAY|NIGHT)\b))")
_BRACKETED = re.compile(r"\([^()]*+\)")
_HOUR = (
    r"DAY(?:TIME|BREAK|LIGHT)?|NIGHT(?:TIME)?|MORNING|AFTERNOON|EVENING|DAWN|DUSK|SUNRISE|SUNSET"
    r"|TWILIGHT|NOON|MIDNIGHT|MIDDAY|LATER|CONTINUOUS"
)
_TIME = re.compile(
    rf"(?:(?:THE|THAT|NEXT|SAME|EARLY|LATE|LATER|MID|PRE|FOLLOWING)[ -])*(?:{_HOUR})(?:/\w+| \d+)?"
    r"|.* (?:LATER|EARLIER)|SAME(?: TIME)?|CONT(?:INUED|INUING|['’]D)|PRESENT(?: DAY)?|FLASHBACK"
    r"|ESTABLISHING|MOVING|MAGIC HOUR|\d{4}|[\d:]+ ?[AP]\.?M",
    re.IGNORECASE,
)
_LAST_WORD_TIME = re.compile(r" (?:DAY|NIGHT)$", re.IGNORECASE)
# A heading fits a line of the page; this bounds the patterns' time on one that does not.
_LONGEST = 200


def heading_in(line: str) -> str:
    """The scene heading that opens a line of plain text, without its numbers, or ""."""
    match = _HEADING.match(line[:_LONGEST])
    if not match:
        return ""
    heading = _RIGHT_NUMBER.sub("", match["heading"])
    if match["number"]:
        heading = heading.removesuffix(" " + match["number"])
    return one_line(heading.replace("\x97", "—"))


def before_first_shot(paragraph: str) -> str:
    """`Int. Hall. Med. shot: She enters.` gives `Int. Hall`."""
    opening = _OPENING.match(paragraph)
    shot = _FIRST_SHOT.search(paragraph, opening.end() if opening else 0)
    return paragraph[: shot.start() if shot else None].strip(" .:")


def place_of(heading: str) -> str:
    """`INT. HOUSE - HALL - NIGHT (1944)` gives `HOUSE - HALL`."""
    setting = one_line(_BRACKETED.sub(" ", heading[:_LONGEST]))
    opening = _OPENING.match(setting)
    pieces = _DIVIDER.split(setting[opening.end() if opening else 0 :])
    for index in range(0, len(pieces), 2):
        if (index or not opening) and _TIME.fullmatch(pieces[index].strip(" .:")):
            return "".join(pieces[: max(index - 1, 0)]).strip(" .:-")
    return _LAST_WORD_TIME.sub("", "".join(pieces).strip(" .:-"))

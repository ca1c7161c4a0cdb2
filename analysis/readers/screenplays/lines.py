"""Read single lines of a screenplay: cues, transitions, scene headings and credits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from analysis.document.names import fold
from analysis.readers.document import Role, one_line

_BRACKETED = re.compile(r"[(\[][^()\[\]]*+[)\]]?")
_BARE_EXTENSION = re.compile(
    r"(?:[ ,-]{1,3}(?:V[./] ?O|O[./] ?[SC]|VO|CONT['’]?D|CONT|CONTINUED|CONTINUING"
    r"|VOICE[ -]?OVER|OFF[ -]?(?:SCREEN|CAMERA))\.?){1,3}$",
    re.IGNORECASE,
)
_VOICE = re.compile(r"^(?:THE )?VOICE OF |(?: ?['’]S|(?<=S)['’]) VOICES?$", re.IGNORECASE)
_NAME = re.compile(r"[^\W_][\w .,'’#&/-]*")
_PREFIX = re.compile(r"\b(?:Mc|Mac|De|Di|Du|La|Le)(?=[A-Z])|(?<=\d)(?:st|nd|rd|th)\b| and ")
_WORD = re.compile(r"[^\W_]+")
_NUMERAL = re.compile(r"[IVX]{2,4}(?<!XI)")
_TRANSITION = re.compile(
    r"(?:.* TO(?: BLACK| WHITE)?|FADES?[ -](?:IN|OUT|UP)|(?:\w+ )?DISSOLVE|(?:\w+ )?CUT"
    r"|BLACK ?OUT|THE END|END(?: OF .*| CREDITS| FLASHBACK| MONTAGE)?|OMIT(?:TED)?)[.:]?"
)
_SHOT = re.compile(
    r"(?:ANGLE|CLOSE|CLOSER|CLOSEUP|INSERT|INTERCUT|MONTAGE|BACK TO|ACT|SCENE|LATER)\b"
    r"|.*\b(?:SHOT|ANGLE|POV|P\.O\.V)\b"
)
# "SECOND POLICEMAN AT THE DOOR" fits; a longer line in capitals is a shout or a sign.
_LONGEST_NAME = 40
# Leaves room for several extensions, and bounds the time that a pattern can take on a cue.
LONGEST_CUE = 100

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
_PARENTHESES = re.compile(r"\([^()]*+\)")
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

_CREDIT = re.compile(
    r"(?:(?:an? )?(?:original )?(?:screen ?play|teleplay|script|written(?: and directed)?"
    r"|written for the screen) )?by\b:? ?(.*)",
    re.IGNORECASE,
)
_TITLE_AND_CREDIT = re.compile(r'(["“][^"“”]+["”]),? (?:(?:written|screenplay) )?by (.+)')
ARCHIVE_HEADER = re.compile(r"(?i)script database|movie scripts|scripts? (?:archive|library)|www\.")


def name_in(cue: str) -> str:
    """The name in a cue: `JOHN'S VOICE (O.S.) (CONT'D)` gives `JOHN`."""
    name = one_line(_BRACKETED.sub(" ", cue[:LONGEST_CUE])).strip(" ^*:")
    return _VOICE.sub("", _BARE_EXTENSION.sub("", name)) or name


def in_capitals(name: str) -> bool:
    """Whether the name is in capitals, but for such parts as "Mc" and "2nd"."""
    return _PREFIX.sub("", name).isupper()


def is_transition(line: str) -> bool:
    """Whether the line is a transition, such as `CUT TO:`."""
    return line.isupper() and bool(_TRANSITION.fullmatch(line))


def looks_like_cue(line: str) -> bool:
    """Whether the line could be the name over a speech."""
    if len(line) > LONGEST_CUE or is_transition(line) or line.startswith("("):
        return False
    name = name_in(line)
    return (
        len(name) <= _LONGEST_NAME
        and in_capitals(name)
        and bool(_NAME.fullmatch(name))
        and not name.endswith(("..", "-", ","))
        and not _SHOT.match(name)
    )


def cast(cues: Sequence[str]) -> tuple[tuple[Role, ...], dict[str, str]]:
    """The roles in order of first speech, and the role's name for each cue that names one."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    names = {cue: name_in(cue) for cue in set(cues)}
    for cue in cues:
        if names[cue]:
            spellings[_key(names[cue])][names[cue]] += 1
    roles = {
        key: Role(_readable(counts.most_common(1)[0][0]), tuple(counts))
        for key, counts in spellings.items()
    }
    name_of = {cue: roles[_key(name)].name for cue, name in names.items() if name}
    return tuple(roles.values()), name_of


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
    """The heading alone: `Int. Hall. Med. shot: She enters.` gives `Int. Hall`."""
    opening = _OPENING.match(paragraph)
    shot = _FIRST_SHOT.search(paragraph, opening.end() if opening else 0)
    return paragraph[: shot.start() if shot else None].strip(" .:")


def place_of(heading: str) -> str:
    """The setting in a heading: `INT. HOUSE - HALL - NIGHT (1944)` gives `HOUSE - HALL`."""
    setting = one_line(_PARENTHESES.sub(" ", heading[:_LONGEST]))
    opening = _OPENING.match(setting)
    pieces = _DIVIDER.split(setting[opening.end() if opening else 0 :])
    for index in range(0, len(pieces), 2):
        if (index or not opening) and _TIME.fullmatch(pieces[index].strip(" .:")):
            return "".join(pieces[: max(index - 1, 0)]).strip(" .:-")
    return _LAST_WORD_TIME.sub("", "".join(pieces).strip(" .:-"))


def title_and_writer(lines: Iterable[str]) -> tuple[str, str]:
    """The title and the writers on a title page that has no labels, or empty strings."""
    worded = [line for line in map(one_line, lines) if any(map(str.isalnum, line))]
    title, writer = worded[0] if worded and not _CREDIT.fullmatch(worded[0]) else "", ""
    if both := _TITLE_AND_CREDIT.fullmatch(title):
        title, writer = both.groups()
    for index, (line, following) in enumerate(zip(worded, [*worded[1:], ""], strict=False)):
        if credit := _CREDIT.fullmatch(line):
            # A page that was saved from an archive begins with the site's name and menu.
            if index and any(map(ARCHIVE_HEADER.search, worded[: index - 1])):
                title = worded[index - 1]
            writer = credit[1] or following
            break
    return title.strip('"“”'), writer


def _key(name: str) -> str:
    """The same for `D.B.` and `D. B.`, and for `COP #1` and `COP 1`."""
    return "".join(_WORD.findall(fold(name))) or fold(name)


def _readable(name: str) -> str:
    return _WORD.sub(_readable_word, name) if in_capitals(name) else name


def _readable_word(match: re.Match[str]) -> str:
    word, before = match[0], match.string[: match.start()]
    if before and (word.upper() in ("AND", "OF", "THE") or (word == "S" and before[-1] in "'’")):
        return word.lower()
    if re.fullmatch(r"\d+(?:ST|ND|RD|TH)", word, re.IGNORECASE):
        return word.lower()
    if _NUMERAL.fullmatch(word) or word in ("TV", "DJ", "FBI") or not word.isalpha():
        return word
    prefix = re.match(r"MC(?=...)|[A-Z][a-z]+(?=[A-Z])|", word)
    cut = prefix.end() if prefix else 0
    return word[:cut].capitalize() + word[cut:].capitalize()

"""How English books show who narrates, and to whom."""

import re

from analysis.document.language import NarrationConventions

_SUBJECT_MATTER = "letters?|note|story|tale|history|confessions?|telegram|account|report"
_DOCUMENT = (
    rf"(?:{_SUBJECT_MATTER}|narrative|narration|diary|journal|statement|testimony|deposition|"
    r"memorandum|memoirs?|manuscript|notebook|log|e-?mail)"
)
_WRITTEN = "contributed|continued|resumed|begun|concluded|told|related|narrated|written|spoken"
# What a heading may have before the kind of document, and "It was a letter from" has not.
_ABOVE = r"(?-i:(?:(?:[A-Z]\S*|the|a|of|from) ){0,6})"
_WRITER = r"(?P<writer>.{2,}?)"
_TO = r"(?:\b(?:to|for) (?P<recipient>.+))"
_RESUMES = "(?:continues|resumes|concludes)"
_GOES_ON = rf"(?:{_WRITTEN}|{_RESUMES}|in continuation)"
_NUMBER = (
    r"(?:\d+|[ivxlc]+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|"
    r"(?:twen|thir|for|fif)ty(?:-\w+)?|the \w+)"
)
_MONTH = (
    r"(?:January|February|March|April|May|June|July|August|September|October|November|December|"
    r"Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\b\.?"
)


def _patterns(*sources: str) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(source, re.IGNORECASE) for source in sources)


NARRATION = NarrationConventions(
    numbering=re.compile(
        rf"(?i:(?:chapter|letter|part|book|volume) {_NUMBER}\b|prologue|epilogue)\W*"
        r"|(?:\d+|[IVX][IVXLC]*)(?:[.:)]\W*|$)"
    ),
    first=re.compile(r"(?:chapter )?(?:1|i|one)\b", re.IGNORECASE),
    documents=_patterns(
        rf"(?:{_ABOVE}{_DOCUMENT}\W+|as )?(?:{_WRITTEN}|left|kept) by {_WRITER}{_TO}?$",
        rf"(?:{_ABOVE}(?:of|from) )?{_WRITER}['’]s? (?:\w+ )?{_DOCUMENT}"
        rf"(?: {_TO}|\W*$|\W+(?:{_GOES_ON}|of)\b|[,.:(])",
        rf"{_ABOVE}{_DOCUMENT}(?: \(.*\))?(?: (?:from|by|of)|[,:]) {_WRITER}{_TO}?$",
        rf"{_WRITER}\W+(?:in continuation|{_RESUMES}(?: \w+ {_DOCUMENT})?\W*$)",
        rf"(?:in )?a letter {_TO}",
    ),
    addresses=_patterns(rf"(?:from )?{_WRITER},? {_TO}", _TO),
    continued=re.compile(r"\b(?:in continuation|continued|the same)\b", re.IGNORECASE),
    subject_matter=re.compile(rf"^(?!.*\bby\b).*\b(?:{_SUBJECT_MATTER})\b", re.IGNORECASE),
    anonymous=re.compile(
        r"(?:the )?(?:(?:cutting|extract(?:s|ed)?) from|(?:log|statement) of)\b"
        r"|from (?:a|our) (?:\w+ )?correspondent|[\"“][^\"”]+[\"”],? \d\d? \w+\.?$",
        re.IGNORECASE,
    ),
    date=re.compile(
        rf"\b(?:{_MONTH} \d|\d\d?(?:st|nd|rd|th|d)?(?: of)? {_MONTH})|^1[6-9]\d\d\.[-—]"
    ),
    salutation=re.compile(
        r"(?:^|(?<=[.,] ))(?i:(?:my )?(?:(?:own|very) )?(?:dear(?:est)?,? |darling |honou?red )+)"
        r"(?P<recipient>(?:[\w'’.-]+ ?){1,5}?)(?:[,:!.]?[-—]*$|[,:]-|,?(?:—|--)|:|(?<=[A-Z]{2}),)"
    ),
    farewell=re.compile(
        r"\b(?:yours?|thine|ever|remain|farewell|adieu|good-?bye?|love|loving|affectionate\w*|"
        r"sincerely|faithfully|signed)\b",
        re.IGNORECASE,
    ),
    hands_over=re.compile(
        r"\b(?:in (?:his|her) own words|as follows|(?:the following|t?his|her) "
        r"(?:story|narrative|tale|history|account|manuscript|diary|journal)|"
        r"(?:began|begun|commenced) to read|(?:begins?|began|r[au]ns?|reads?)\b[^.]{0,30}\bthus|"
        r"here (?:it is|follows))\b"
    ),
    takes_over=re.compile(
        r"[^\"“‘.?!]{3,80}, (?:(?:s?he|it) (?:said|beg[ai]ns?|commenced|continued|resumed|went on)"
        r"|(?:said|began|continued|resumed) (?:the \w+|[A-Z][\w. ]{2,20}))(?:[,;.]|--|—)"
        r"|(?:Here|Thus|So|There|At this point)\b[^.]{0,50}"
        r"\b(?:end(?:ed|s)|br(?:oke|eaks) off|concluded|story|narrative|manuscript)\b"
    ),
)

"""How French books show who narrates, and to whom."""

import re

from analysis.document.language import NarrationConventions

_SUBJECT_MATTER = "lettres?|billet|histoire|confessions?|dépêche|télégramme|rapport|souvenirs"
_DOCUMENT = (
    rf"(?:{_SUBJECT_MATTER}|récit|relation|journal|mémoires|manuscrit|cahiers?|carnets?|"
    r"déposition|témoignage)"
)
# What a heading may have before the kind of document, and "Il lut la lettre de" has not.
_ABOVE = r"(?:(?:suite|fin|extraits?|fragments?|premi\w+|\w+ième|derni\w+|le|la|du|de|des) ){0,4}"
_WRITTEN = "(?:racontée?|écrite?|continuée?|reprise?)"
_WRITER = r"(?P<writer>.{2,}?)"
_TO = r"(?:\b(?:[àa]|au) (?P<recipient>.+))"
_NUMBER = r"(?:\d+|[ivxlc]+|premi(?:er|ère)|seconde?|\w+ième)"
_MONTH = "janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre"


def _patterns(*sources: str) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(source, re.IGNORECASE) for source in sources)


NARRATION = NarrationConventions(
    numbering=re.compile(
        rf"(?i:(?:chapitre|lettre|livre|tome) {_NUMBER}\b|{_NUMBER} (?:partie|lettre)\b|prologue|"
        r"épilogue)\W*|(?:\d+|[IVX][IVXLC]*)(?:[.:)]\W*|$)"
    ),
    first=re.compile(r"(?:chapitre )?(?:1|i|premier)\b", re.IGNORECASE),
    documents=_patterns(
        rf"(?:{_ABOVE}{_DOCUMENT}\W+)?{_WRITTEN} par {_WRITER}{_TO}?$",
        rf"{_ABOVE}{_DOCUMENT}(?: intime| de bord)? (?:de |du |d['’]){_WRITER}{_TO}?$",
    ),
    addresses=_patterns(rf"(?:de |du |d['’])?{_WRITER},? {_TO}", _TO),
    continued=re.compile(r"\b(?:suite|même)\b", re.IGNORECASE),
    subject_matter=re.compile(rf"^(?!.*\bpar\b).*\b(?:{_SUBJECT_MATTER})\b", re.IGNORECASE),
    anonymous=re.compile(r"(?:extraits?|coupure) (?:du|des?|d['’]une?)\b", re.IGNORECASE),
    date=re.compile(rf"\b\d\d?(?:er)? (?:{_MONTH})\b"),
    salutation=re.compile(
        r"(?:^|(?<=[.,] ))(?i:(?:mon |ma )?(?:(?:très|bien) )?ch(?:er|ère) )"
        r"(?P<recipient>(?:[\w'’.-]+ ?){1,5}?)(?:[,:!.]?$|[,:] ?[-—])"
    ),
    farewell=re.compile(
        r"\b(?:adieu|votre|ton|ta|à (?:vous|toi)|embrasse|agréez|amitiés|signé)\b", re.IGNORECASE
    ),
    hands_over=re.compile(
        r"\b(?:en ces termes|comme (?:il )?suit|ce qui suit|ainsi conçue?|la parole|"
        r"(?:son|ce|cette) (?:récit|histoire|manuscrit|journal)|[Vv]oici ce qu|[Ll][ea] voici)"
    ),
    takes_over=re.compile(
        r"[^\"«—–.?!-]{3,80}, (?:dit|reprit|commença|continua|poursuivit)(?:-t)?-(?:il|elle)\b"
        r"|(?:Ici|Là|Ainsi)\b[^.]{0,50}\b(?:fini(?:t|ssait)|termin\w+|arrêt\w+|récit|manuscrit)\b"
    ),
)

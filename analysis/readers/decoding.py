"""Decode a file's bytes as text or as XML from strangers, and look into that XML.

Lookups ignore namespaces, which real files often get wrong.
"""

import re

import chardet
from lxml import etree
from lxml.etree import Element

from analysis.errors import UserError
from analysis.readers.document import FormatError, one_line

# Windows-1252 covers every printable character of Latin-1.
_USUAL = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# With all hundred encodings on offer, English with a few accents is read as Baltic or Greek.
_LEGACY = ["mac-roman", "cp1250", "iso8859-2", "cp1251", "koi8-r"]
# Fewer accents and curly marks than this cannot tell those apart.
_FEWEST_CLUES = 6
_ASCII = bytes(range(128))
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
# What the wrong encoding makes of letters and curly marks: "cafŽ", "na•ve", "ÒWell", "caf√©".
_GARBLED = re.compile(
    r"[\x80-\x9f]|(?<=[a-z]{2})[À-ÖØ-ÞŠŽŸĆČĎĘĚŁŃŇŐŔŘŚŤŮŰŹŻ]|(?<=[a-z])[•™¾ˆ˜‰‹›¿§¤¦¨¯¸](?=[a-z])"
    r"|(?<=[A-Za-z])[³¹±¶¼](?=[a-zà-ÿ])|ø[áíý]"
    r"|(?<!\w)[ÒÔ](?=[A-Z][a-z])|(?<=[,.!?])[ÓÕ](?!\w)"
    r"|(?:[ÃÂ√¬Ă]|â€|‚Ä)[^\x00-\x7f]{1,2}"
)
# A scan has some such nonsense in any encoding.
_MOST_GARBLED = 0.3

# Control codes, less those that text files hold: tab, line and page ends, DOS's end mark, escape.
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
# Random bytes are 9% control codes; a stray one in a scanned book must not condemn it.
_MOST_CONTROL = 0.01
_UNREADABLE = (
    "this is binary data, or text whose encoding is mixed or cannot be told; "
    "save it as UTF-8 plain text."
)


class DecodeError(UserError):
    """Bytes that are not text. The message reads on from a file's name and a colon."""


def decode(data: bytes, *, is_prose: bool = True) -> str:
    """The text, with every line end as `\\n` and no byte-order mark.

    Only prose shows its language, so a list of names is read as Unicode or as Windows-1252.
    """
    # chardet judges by the first 16 kB, so it is shown the lines that have something to judge by.
    # That also hides what a file says of its own encoding, which stays when it is saved anew.
    lines = (b" " + line + b"\n" for line in data.splitlines() if not line.isascii())
    sample = data if b"\0" in data else b"".join(lines)
    has_clues = is_prose and len(sample.translate(None, _ASCII)) >= _FEWEST_CLUES
    encoding = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=_USUAL + _LEGACY * has_clues,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    try:
        text = data.decode(encoding or "ascii")
    except UnicodeError:
        raise DecodeError(_UNREADABLE) from None
    if _is_binary(text) or (not str(encoding).startswith("utf") and _is_garbled(text)):
        raise DecodeError(_UNREADABLE)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse_xml(data: bytes) -> Element:
    """The root element. Only the file's own entities are expanded, within libxml2's limits."""
    parser = etree.XMLParser(
        resolve_entities="internal",
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise FormatError(f"this XML is broken ({error.msg}); mend it or save it again.") from None


def tag_of(element: Element) -> str:
    """The element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """The value of the attribute with this local name."""
    items = element.items() if element is not None else []
    return next((value for key, value in items if key.rpartition("}")[2] == name), "")


def find_all(element: Element | None, path: str) -> list[Element]:
    """The matches of a path such as `titleStmt/author`, which may start at any depth."""
    steps = "/".join(f"{{*}}{step}" for step in path.split("/"))
    return element.findall(f".//{steps}") if element is not None else []


def find(element: Element | None, path: str) -> Element | None:
    """The first match of `find_all`, or None."""
    return next(iter(find_all(element, path)), None)


def text_of(element: Element | None) -> str:
    """All the text inside the element, on one line."""
    return one_line("".join(element.itertext())) if element is not None else ""


def _is_binary(text: str) -> bool:
    return "\x00" in text or len(_CONTROL.findall(text)) > len(text) * _MOST_CONTROL


def _is_garbled(text: str) -> bool:
    """Whether many of the characters beyond ASCII stand where no language has them."""
    garbled = "".join(_GARBLED.findall(text))
    return len(garbled) > len(_NOT_ASCII.findall(text)) * _MOST_GARBLED

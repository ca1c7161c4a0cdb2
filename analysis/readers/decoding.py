"""Decode a file's bytes as text or as XML from strangers, and look into that XML.

Lookups ignore namespaces, which real files often get wrong.
"""

import re

from charset_normalizer import from_bytes
from lxml import etree
from lxml.etree import Element

from analysis.errors import UserError
from analysis.readers.document import FormatError, one_line

# With all hundred encodings on offer, one accent in a short file is read as Cyrillic or Chinese.
# Windows-1252 covers every printable character of Latin-1.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

# Control codes, less those that text files hold: tab, line and page ends, DOS's end mark, escape.
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
# Random bytes are 9% control codes; a stray one in a scanned book must not condemn it.
_MOST_CONTROL = 0.01


class DecodeError(UserError):
    """Bytes that are not text. The message reads on from a file's name and a colon."""


def decode(data: bytes) -> str:
    """The text, with every line end as `\\n` and no byte-order mark."""
    # What a file says of its own encoding is ignored: it stays there when the file is saved anew.
    # With no sample to judge by its looks, a byte-order mark decides, then UTF-8 if it is valid.
    # By looks, UTF-8 with a stray control code or an odd symbol loses to Windows-1252.
    match = from_bytes(
        data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, steps=1, chunk_size=0
    ).best()
    if match is None or _is_binary(text := str(match)):
        raise DecodeError(
            "this is binary data, or text in an encoding other than UTF-8, UTF-16, Latin-1 or "
            "Windows-1252; save it as UTF-8 plain text."
        )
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

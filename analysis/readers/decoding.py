"""Bytes to text."""

import re

from charset_normalizer import from_bytes

from analysis.errors import UserError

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


def _is_binary(text: str) -> bool:
    return "\x00" in text or len(_CONTROL.findall(text)) > len(text) * _MOST_CONTROL

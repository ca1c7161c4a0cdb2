"""Naming the formats that have no reader, by their first bytes."""

import re

from analysis.readers.document import FormatError

ADVICE = "save it as plain text, EPUB or DOCX."

_SIGNATURES = {
    "a PDF": re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1024}%PDF-"),
    "a Kindle book": re.compile(rb".{60}(?:BOOKMOBI|TEXtREAd)", re.DOTALL),
    "an RTF document": re.compile(rb"\{\\rtf"),
    "an old Word or Excel file": re.compile(rb"\xd0\xcf\x11\xe0"),
}
_OTHER_ARCHIVE = re.compile(
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", re.DOTALL
)
# Office wraps an encrypted document in its old format, as a stream of this name.
_ENCRYPTED_OFFICE = "EncryptedPackage".encode("utf-16-le")


def refuse_unreadable(data: bytes) -> None:
    if _OTHER_ARCHIVE.match(data):
        raise FormatError("this is an archive of a kind other than zip; unpack it first.")
    for kind, signature in _SIGNATURES.items():
        if not signature.match(data):
            continue
        if _ENCRYPTED_OFFICE in data:
            raise FormatError("this document is protected by a password; save it without one.")
        raise FormatError(f"this is {kind}, which narrdb cannot read; {ADVICE}")

"""Zip files from strangers, whether they hold many books or the parts of one."""

import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from analysis.readers.document import FormatError

MEGABYTE = 1024 * 1024
# Ten times War and Peace.
MAX_BOOK_BYTES = 32 * MEGABYTE
# About a thousand novels. It holds for a zip file itself and for all that it unpacks to.
MAX_ARCHIVE_BYTES = 512 * MEGABYTE
# Room for those novels, or for a book with a picture of every page.
MAX_MEMBERS = 10_000
# A zip of Project Gutenberg's own zips is two deep; one more allows for packing that again.
MAX_DEPTH = 3

_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_DIRECTORY_ENTRY = b"PK\x01\x02"
_ENCRYPTED = 0x1
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, RuntimeError)
_DAMAGED = "this zip file is damaged or cut short; fetch it or pack it again."
_TOO_MANY = f"this zip file holds more than the limit of {MAX_MEMBERS:,} files; split it up."


def is_zip(data: bytes) -> bool:
    """Whether the bytes begin as a zip file does."""
    return data.startswith(_SIGNATURES)


class LimitError(FormatError):
    """Past a limit, for which the outermost archive is refused whole."""


class Archive:
    """An open zip file that is within the limits. Nothing is ever written to disk."""

    def __init__(self, data: bytes) -> None:
        # Listing millions of entries takes a minute. A stored inner zip shows its entries too.
        if data.count(_DIRECTORY_ENTRY) > MAX_MEMBERS * 10:
            raise LimitError(_TOO_MANY)
        try:
            self._zip = ZipFile(BytesIO(data))
        except _DAMAGE:
            raise FormatError(_DAMAGED) from None
        self.members = [
            member for member in self._zip.infolist() if not member.filename.endswith("/")
        ]
        self.size = sum(member.file_size for member in self.members)
        _check_totals(len(self.members), self.size)
        for member in self.members:
            _check_packing(member)

    def visible(self) -> list[ZipInfo]:
        shown = (member for member in self.members if not _is_hidden(member.filename))
        return sorted(shown, key=lambda member: member.filename)

    def read(self, member: ZipInfo) -> bytes:
        """The member's bytes. One that understates its size fails its checksum."""
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)
        except _DAMAGE:
            raise FormatError(_DAMAGED) from None

    @property
    def is_book(self) -> bool:
        """Whether it is one document, such as an EPUB or an office file."""
        marks = {"mimetype", "meta-inf/container.xml", "[content_types].xml", "word/document.xml"}
        return any(member.filename.lower() in marks for member in self.members)

    def check_nested(self) -> None:
        """Hold the zip files inside this one to the same limits, all taken together."""
        members = size = 0
        for archive in self._nested(depth=1):
            members, size = members + len(archive.members), size + archive.size
            _check_totals(members, size)

    def _nested(self, *, depth: int) -> Iterator["Archive"]:
        if depth > MAX_DEPTH:
            raise LimitError(
                f"zip files are nested here more than {MAX_DEPTH} deep; unpack them first."
            )
        yield self
        for member in filter(is_nested_archive, self.visible()):
            try:
                inner = Archive(self.read(member))
            except LimitError:
                raise
            except FormatError:
                continue  # It is refused by its own name when its turn comes.
            yield from inner._nested(depth=depth + 1)


class Package:
    """The parts of an EPUB or DOCX file, of which no more is read than a book may hold."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        # Books made on Windows or a Mac do not mind the case of a name.
        self._parts = {member.filename.lower(): member for member in archive.members}
        self._bytes_read = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str) -> bytes:
        if name not in self:
            raise FormatError(f"this book lacks its part {name}; fetch it or save it again.")
        member = self._parts[name.lower()]
        self._bytes_read += member.file_size
        if self._bytes_read > MAX_BOOK_BYTES:
            raise FormatError(too_large("its text", MAX_BOOK_BYTES))
        return self._archive.read(member)


def is_nested_archive(member: ZipInfo) -> bool:
    """Whether the member is named as a zip file."""
    return member.filename.lower().endswith(".zip")


def too_large(what: str, limit: int) -> str:
    """The message for something that is over a limit in bytes."""
    return f"{what} is larger than the limit of {limit // MEGABYTE} MB; split it up."


def _is_hidden(name: str) -> bool:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    return any(
        part in ("__MACOSX", "Thumbs.db", "desktop.ini") or (part[0] == "." and part != "..")
        for part in parts
    )


def _check_totals(members: int, size: int) -> None:
    if members > MAX_MEMBERS:
        raise LimitError(_TOO_MANY)
    if size > MAX_ARCHIVE_BYTES:
        raise LimitError(too_large("unpacked, this zip file", MAX_ARCHIVE_BYTES))


def _check_packing(member: ZipInfo) -> None:
    if member.flag_bits & _ENCRYPTED:
        raise FormatError("this zip file is protected by a password; unpack it first.")
    # Python unpacks the other methods without a bound on memory.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise FormatError("this zip file uses an unusual kind of compression; unpack it first.")

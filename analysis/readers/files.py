"""Read the books in files, folders and archives, with the file's name in every error."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from analysis.readers.archives import (
    MAX_ARCHIVE_BYTES,
    MAX_BOOK_BYTES,
    Archive,
    is_nested_archive,
    is_zip,
    too_large,
)
from analysis.readers.decoding import DecodeError
from analysis.readers.document import Author, Document, FormatError, ReadError, one_line
from analysis.readers.formats import read_any
from analysis.readers.language_detection import with_language
from analysis.readers.works import with_works

# A catalogue number is set off by an underscore or a dash, unlike that of "20000 Leagues".
_LEADING_NUMBER = re.compile(r"\A(?:pg)?\d+(?:_+| ?- ?|\. )(?=[^\W\d_]{2}|[aAI][ _-]\w)")


def read_book(name: str, data: bytes, *, form: str = "", language: str = "") -> Document:
    """The document in a file's bytes; `name` goes in errors and stands in for a missing title.

    `form` and `language` are detected unless they are given.
    """
    _check_size(name, len(data), is_zip=is_zip(data))
    try:
        document = read_any(name, data, form=form, fallback_title=_title_from_name(name))
    except (FormatError, DecodeError) as error:
        raise _read_error(name, str(error)) from error
    if document.author and not document.metadata.authors:
        metadata = replace(document.metadata, authors=(Author(document.author),))
        document = replace(document, metadata=metadata)
    return with_works(with_language(document, language))


def read_path(path: Path, *, form: str = "", language: str = "") -> Document:
    """The document in a file on disk."""
    return read_book(path.name, file_bytes(path), form=form, language=language)


def file_bytes(path: Path) -> bytes:
    """The bytes of a book or an archive, unless it is too large to be either."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise _read_error(path.name, "this is not an ordinary file.")
        with path.open("rb") as file:
            _check_size(path.name, size, is_zip=is_zip(file.peek()))
            return file.read()
    except FileNotFoundError as error:
        raise _read_error(
            path.name, f"there is no such file in {path.absolute().parent}."
        ) from error
    except OSError as error:
        raise _read_error(path.name, f"the file cannot be read ({error.strerror}).") from error


def unpack(name: str, data: bytes) -> Iterator[tuple[str, bytes | ReadError]]:
    """The file itself or, if it is an archive of books, each of them as `archive.zip/member`.

    Nothing is raised. An archive that is past a limit gives one error, under its own name.
    """
    try:
        _check_size(name, len(data), is_zip=is_zip(data))
        archive = _archive_of_books(data)
    except FormatError as error:
        yield name, _read_error(name, str(error))
    except ReadError as error:
        yield name, error
    else:
        yield from _members(name, archive) if archive else [(name, data)]


def book_files(paths: Iterable[Path | str]) -> list[Path]:
    """The paths in the order given, each once, with every folder replaced by its files, sorted.

    A missing path, or a folder that cannot be listed, is kept for `read_path` to refuse by name.
    """
    found: list[Path] = []
    for path in map(Path, paths):
        found.extend(sorted(_visible_files(path)) if _is_folder(path) else [path])
    return list(dict.fromkeys(found))


def _archive_of_books(data: bytes) -> Archive | None:
    if not is_zip(data) or (archive := Archive(data)).is_book:
        return None
    if not archive.visible():
        raise FormatError("this zip file holds no books.")
    archive.check_nested()
    return archive


def _members(name: str, archive: Archive) -> Iterator[tuple[str, bytes | ReadError]]:
    for member in archive.visible():
        inner = one_line(f"{name}/{member.filename}")
        try:
            data = archive.read(member)
        except FormatError as error:
            yield inner, _read_error(inner, str(error))
        else:
            yield from unpack(inner, data) if is_nested_archive(member) else [(inner, data)]


def _check_size(name: str, size: int, *, is_zip: bool) -> None:
    limit = MAX_ARCHIVE_BYTES if is_zip else MAX_BOOK_BYTES
    if size > limit:
        raise _read_error(name, too_large("the file", limit))


def _read_error(name: str, cause: str) -> ReadError:
    return ReadError(one_line(f"{name}: {cause}"))


def _title_from_name(name: str) -> str:
    """`113_the_secret_garden.txt` gives `The Secret Garden`."""
    stem = _LEADING_NUMBER.sub("", one_line(Path(name).stem)).replace("_", " ")
    words = (stem if " " in stem else stem.replace("-", " ")).split()
    return " ".join(word.capitalize() if word.islower() else word for word in words) or "Untitled"


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:
        return False


def _visible_files(folder: Path) -> Iterator[Path]:
    failures: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=failures.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if not name.startswith("."))
    yield from (Path(failure.filename) for failure in failures)

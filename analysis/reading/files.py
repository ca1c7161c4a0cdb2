"""Finding book files, and handing each to the reader for its format."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from analysis.reading.decoding import DecodeError, decode
from analysis.reading.document import Document, ReadError, one_line
from analysis.reading.formats import unread_format
from analysis.reading.plain_text import read_plain_text

_MEGABYTE = 1024 * 1024
# Ten times War and Peace.
MAX_BOOK_BYTES = 32 * _MEGABYTE


def read_book(name: str, data: bytes) -> Document:
    """The document in a file's bytes; `name` goes in errors and stands in for a missing title."""
    _check_size(name, len(data))
    if kind := unread_format(name, data):
        raise _refusal(name, f"this is {kind}, which narrdb cannot read as a book; use plain text.")
    try:
        text = decode(data)
    except DecodeError as error:
        raise _refusal(name, str(error)) from error
    if not text.strip():
        raise _refusal(name, "the file is empty" + (" but for white space." if text else "."))
    return read_plain_text(text, fallback_title=_title_from_name(name))


def read_path(path: Path) -> Document:
    """The document in a file on disk."""
    try:
        _check_size(path.name, path.stat().st_size)
        if not path.is_file():
            raise _refusal(path.name, "this is not an ordinary file.")
        data = path.read_bytes()
    except FileNotFoundError as error:
        raise _refusal(path.name, f"there is no such file in {path.absolute().parent}.") from error
    except OSError as error:
        raise _refusal(path.name, f"the file cannot be read ({error.strerror}).") from error
    return read_book(path.name, data)


def book_files(paths: Iterable[Path | str]) -> list[Path]:
    """The paths in the order given, each once, with every folder replaced by its files, sorted.

    A missing path, or a folder that cannot be listed, is kept for `read_path` to refuse by name.
    """
    found: list[Path] = []
    for path in map(Path, paths):
        found.extend(sorted(_visible_files(path)) if _is_folder(path) else [path])
    return list(dict.fromkeys(found))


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


def _check_size(name: str, size: int) -> None:
    if size > MAX_BOOK_BYTES:
        limit = MAX_BOOK_BYTES // _MEGABYTE
        raise _refusal(name, f"the file is larger than the limit of {limit} MB; split it up.")


def _refusal(name: str, cause: str) -> ReadError:
    return ReadError(one_line(f"{name}: {cause}"))


def _title_from_name(name: str) -> str:
    """`113_the_secret_garden.txt` gives `113 The Secret Garden`."""
    stem = one_line(Path(name).stem).replace("_", " ")
    words = (stem if " " in stem else stem.replace("-", " ")).split()
    return " ".join(word.capitalize() if word.islower() else word for word in words) or "Untitled"

"""Finding the files in folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path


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

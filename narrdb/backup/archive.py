"""The file: a zip of `narrdb.json` and each table in the text format of PostgreSQL's COPY."""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from analysis.errors import UserError
from narrdb.database.schema import MigrationKey

# Raise it for a change that an earlier release would misread, and go on reading the earlier ones.
FORMAT = 1
MANIFEST = "narrdb.json"
_LONGEST_MANIFEST = 2**20
_BLOCK_BYTES = 2**20
# What zipfile raises for a damaged, encrypted or oddly packed file.
_UNREADABLE = (BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError)


@dataclass(frozen=True)
class StoredTable:
    columns: list[str]
    rows: int
    # The last number given out in each column that counts by itself, so that none comes twice.
    counters: dict[str, int]


@dataclass(frozen=True)
class Manifest:
    release: str
    created: str
    migrations: list[MigrationKey]
    tables: dict[str, StoredTable]

    def as_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1)


class DamagedError(UserError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} is damaged, so nothing was changed: {reason}.")


def member(table: str) -> str:
    return f"tables/{table}.tsv"


class Archive:
    def __init__(self, path: Path, file: ZipFile) -> None:
        self.path, self._file = path, file
        if MANIFEST not in file.namelist():
            raise UserError(f"{path} is not a backup of narrdb: it has no {MANIFEST}.")
        try:
            with file.open(MANIFEST) as opened:
                self.manifest = self._parsed(json.loads(opened.read(_LONGEST_MANIFEST)))
        except (*_UNREADABLE, OSError, TypeError, AttributeError, OverflowError):
            raise DamagedError(path, f"its {MANIFEST} cannot be read") from None

    def blocks(self, table: str) -> Iterator[bytes]:
        try:
            with self._file.open(member(table)) as opened:
                while block := opened.read(_BLOCK_BYTES):
                    yield block
        except (*_UNREADABLE, OSError):
            raise DamagedError(self.path, f"its table {table} cannot be read") from None

    def verify(self) -> None:
        """Read it all, which checks each checksum: seconds, where loading it may take an hour."""
        for table, stored in self.manifest.tables.items():
            if sum(block.count(b"\n") for block in self.blocks(table)) != stored.rows:
                raise DamagedError(self.path, f"its table {table} has the wrong number of rows")

    def _parsed(self, given: Any) -> Manifest:
        if given["format"] > FORMAT or _numbers(given["release"]) > _numbers(version("narrdb")):
            raise UserError(
                f"{self.path} is from a newer release, narrdb {given['release'][:20]}: "
                "upgrade narrdb to restore it."
            )
        tables = {
            name: StoredTable(
                list(map(str, table["columns"])),
                int(table["rows"]),
                {column: int(last) for column, last in table["counters"].items()},
            )
            for name, table in given["tables"].items()
        }
        migrations = [(str(app), str(name)) for app, name in given["migrations"]]
        return Manifest(given["release"], str(given["created"]), migrations, tables)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a file: name the one that `narrdb backup` wrote.")
    with path.open("rb") as raw:
        is_zip = raw.read(2) == b"PK"
        try:
            file = ZipFile(raw)
        except (*_UNREADABLE, OSError):
            if is_zip:
                raise DamagedError(path, "its end is missing or unreadable") from None
            raise UserError(f"{path} is not a backup of narrdb, which is a zip file.") from None
        yield Archive(path, file)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:3]]

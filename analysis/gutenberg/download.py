"""A book's text and catalogue entry by its number, each fetched once."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from analysis.downloads.cache import cached
from analysis.errors import UserError
from analysis.gutenberg.mirror import Mirror
from analysis.gutenberg.records import Record, read_rdf
from analysis.readers.decoding import decode

_MIRROR_DIGITS = 12  # of a checksum: enough to keep a few mirrors' files apart


def text_name(number: int) -> str:
    return f"pg{number}.txt"


def download_text(mirror: Mirror, number: int) -> bytes:
    missing = f"The mirror has no text with the number {number}; check the number."
    return _download(mirror, number, text_name(number), decode, missing)


def download_record(mirror: Mirror, number: int) -> Record:
    missing = f"The mirror has no catalogue entry for the number {number}."
    return read_rdf(_download(mirror, number, f"pg{number}.rdf", read_rdf, missing))[0]


def _download(
    mirror: Mirror, number: int, name: str, check: Callable[[bytes], object], missing: str
) -> bytes:
    def build(folder: Path) -> None:
        data = mirror.fetch(f"cache/epub/{number}/{name}")
        if data is None:
            raise UserError(missing)
        # A damaged file in the cache would never be fetched again.
        check(data)
        (folder / name).write_bytes(data)

    source = hashlib.sha256(mirror.address.encode()).hexdigest()[:_MIRROR_DIGITS]
    return (cached(f"gutenberg/{source}/{name}", build) / name).read_bytes()

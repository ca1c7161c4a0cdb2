"""Download books from a mirror, each once, by Project Gutenberg's rules for robots."""

import hashlib
import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from time import monotonic, sleep
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from urllib3.exceptions import InvalidHeader, MaxRetryError
from urllib3.util import Retry

from analysis.downloads.cache import cached
from analysis.errors import UserError
from analysis.gutenberg.catalogue import Record, read_rdf
from analysis.readers.archives import MAX_BOOK_BYTES
from analysis.readers.decoding import decode

SETTING = "NARRDB_GUTENBERG_MIRROR"
DEFAULT_MIRROR = "https://gutenberg.pglaf.org"
# Its terms of use keep the website for people, and block the addresses of programs.
_WEBSITE = {"gutenberg.org", "www.gutenberg.org", "m.gutenberg.org"}
_PAUSE_SECONDS = 2  # what its page for robots waits between files
_TRIES = 4
SILENCE_SECONDS = 30  # a working mirror answers within a few
_FILE_SECONDS = 600  # the largest book at 55 kB a second
_LONGEST_WAIT = 120  # seconds; nobody would sit through more at the command line
# It pauses for 8 and 16 seconds before the last two tries, enough for a server to restart.
_RETRY = Retry(total=_TRIES - 1, backoff_factor=4, status_forcelist=(408, 429, 500, 502, 503, 504))
_MISSING = {404, 410}
_BLOCK = 2**14  # bytes between looks at the size and the clock
_MIRROR_DIGITS = 12  # of a checksum: enough to keep a few mirrors' files apart


class _TransientError(Exception):
    """A failure that may not happen again."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class Mirror:
    """The mirror that the setting names. Keep one for a run: it remembers when it may ask again."""

    def __init__(self) -> None:
        self.address = (os.environ.get(SETTING) or DEFAULT_MIRROR).strip().rstrip("/")
        self._ready = 0.0

    def fetch(self, path: str) -> bytes | None:
        """The whole file, or None if the mirror has no such file."""
        _check_address(self.address)
        # Given to requests' adapter, `Retry` would not see a file that breaks off in its body.
        retry = _RETRY
        while True:
            sleep(max(0, self._ready - monotonic()))
            pause = 0.0
            try:
                return _get(f"{self.address}/{path}")
            except _TransientError as error:
                pause = error.retry_after
                try:
                    retry = retry.increment(error=error)
                except MaxRetryError:
                    raise UserError(
                        f"The mirror {error} in {_TRIES} tries; try later, or set {SETTING}."
                    ) from None
                pause = max(pause, retry.get_backoff_time())
            finally:
                self._ready = monotonic() + max(pause, _PAUSE_SECONDS)


def text_name(number: int) -> str:
    """The name of a book's text file on a mirror."""
    return f"pg{number}.txt"


def download_text(mirror: Mirror, number: int) -> bytes:
    """A book's text file, from the cache or else from the mirror."""
    missing = f"The mirror has no text with the number {number}; check the number."
    return _download(mirror, number, text_name(number), decode, missing)


def download_record(mirror: Mirror, number: int) -> Record:
    """A book's catalogue entry, from the cache or else from the mirror."""
    missing = f"The mirror has no catalogue entry for the number {number}."
    return read_rdf(_download(mirror, number, f"pg{number}.rdf", read_rdf, missing))[0]


def _check_address(address: str) -> None:
    try:
        parts = urlsplit(address)
        host = parts.hostname if parts.scheme in ("http", "https") and parts.port != 0 else None
    except ValueError:
        host = None
    if not host:
        raise UserError(f"{SETTING} must be an http or https address, such as {DEFAULT_MIRROR}.")
    if host.rstrip(".") in _WEBSITE:
        raise UserError(f"Project Gutenberg bars programs from {host}; set {SETTING} to a mirror.")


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


def _get(address: str) -> bytes | None:
    try:
        with requests.get(
            address,
            headers={"User-Agent": f"narrdb/{version('narrdb')} (text analysis for research)"},
            timeout=SILENCE_SECONDS,
            stream=True,
            hooks={"response": _check_redirect},
        ) as response:
            if response.status_code in _MISSING:
                return None
            _check_status(response)
            return _body(response)
    except requests.Timeout:
        raise _TransientError("did not answer in time") from None
    except requests.ConnectionError:
        raise _TransientError("could not be reached") from None
    except requests.RequestException:
        raise _TransientError("did not send the whole file") from None


def _check_redirect(response: requests.Response, **options: Any) -> None:
    if response.is_redirect:
        _check_address(urljoin(response.url, response.headers["Location"]))


def _check_status(response: requests.Response) -> None:
    if _RETRY.is_retry("GET", response.status_code):
        try:
            wait = _RETRY.parse_retry_after(response.headers.get("Retry-After", "0"))
        except InvalidHeader:
            wait = 0
        if wait > _LONGEST_WAIT:
            raise UserError(f"The mirror asks to be left alone for {wait:.0f} seconds; try later.")
        raise _TransientError(f"answered {response.status_code}", wait)
    if response.status_code != requests.codes.ok:
        raise UserError(f"The mirror answered {response.status_code}; set {SETTING} to another.")
    if "html" in response.headers.get("Content-Type", ""):
        raise UserError(f"The mirror sent a web page in place of the file; check {SETTING}.")


def _body(response: requests.Response) -> bytes:
    deadline, data = monotonic() + _FILE_SECONDS, bytearray()
    for block in response.iter_content(_BLOCK):
        data += block
        if len(data) > MAX_BOOK_BYTES:
            raise UserError(f"The file is larger than the limit of {MAX_BOOK_BYTES // 2**20} MB.")
        if monotonic() > deadline:
            raise _TransientError("was too slow")
    # A server that states no length can break off unnoticed, but a book shows where it ends.
    if not data or (b"*** START OF TH" in data and b"*** END OF TH" not in data):
        raise _TransientError("did not send the whole file")
    return bytes(data)

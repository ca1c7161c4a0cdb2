import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from analysis.errors import UserError
from analysis.gutenberg import mirror
from analysis.gutenberg.mirror import download_text
from annotations.models import Book

TEXT = b"It rained all day, and nobody came."
RDF = b"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
 xmlns:p="http://www.gutenberg.org/2009/pgterms/" xmlns:d="http://purl.org/dc/terms/">
<p:ebook r:about="ebooks/7"><d:title>Rain</d:title><d:creator><p:agent><p:name>Other, Ann</p:name>
<p:birthdate>1800</p:birthdate></p:agent></d:creator></p:ebook></r:RDF>"""
CUT = (200, {"Content-Length": "999"}, TEXT)


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """A mirror on loopback that gives its `answers` in turn. Pauses are noted, not waited."""
    state = SimpleNamespace(answers=[], asked=[], pauses=[], cache=tmp_path)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append((self.path, self.headers["User-Agent"].partition("/")[0]))
            if (answer := state.answers.pop(0)) is None:
                time.sleep(0.5)
                return
            status, headers, body = answer
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv(mirror.SETTING, f"http://127.0.0.1:{http.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("NARRDB_CACHE", str(tmp_path))
        monkeypatch.setattr(mirror, "sleep", state.pauses.append)
        yield state
        http.shutdown()


def test_a_book_is_fetched_politely_and_once(server, db):
    server.answers += [(503, {"Retry-After": "30"}, b""), CUT, CUT, (200, {}, TEXT), (200, {}, RDF)]
    for _ in range(2):
        call_command("ingest", "gutenberg:7", background=True)
    book = Book.objects.get()
    assert (book.title, book.author, book.author_birth_year) == ("Rain", "Ann Other", 1800)
    assert (book.gutenberg_id, book.text) == (7, TEXT.decode())
    assert server.asked[3:] == [(f"/cache/epub/7/pg7.{kind}", "narrdb") for kind in ("txt", "rdf")]
    assert server.pauses == pytest.approx([0, 30, 8, 16, 2], abs=1)


def test_a_missing_number_stops_no_other(server, db, capsys):
    server.answers += [(404, {}, b""), (200, {}, TEXT), (404, {}, b"")]
    with pytest.raises(UserError, match="gutenberg:6: The mirror has no text with the number 6"):
        call_command("ingest", "gutenberg:6", "gutenberg:7", background=True)
    assert Book.objects.get().gutenberg_id == 7
    assert "only the metadata in its text" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([CUT] * 4, "whole file in 4 tries"),
        ([(200, {}, b"*** START OF THE BOOK ***\nIt")] * 4, "whole file"),
        ([CUT] * 3 + [None], "did not answer in time"),
        ([(429, {"Retry-After": "3600"}, b"")], "3600 seconds"),
        ([(403, {}, b"")], "answered 403"),
        ([(200, {"Content-Type": "text/html"}, b"<p>Sign in")], "web page"),
        ([(200, {}, b"a" * 101)], "larger than the limit"),
        ([(302, {"Location": "ftp://127.0.0.1/7"}, b"")], "http or https"),
    ],
)
def test_a_failure_leaves_nothing(server, monkeypatch, answers, cause):
    monkeypatch.setattr(mirror, "MAX_BOOK_BYTES", 100)
    if None in answers:
        monkeypatch.setattr(mirror, "SILENCE_SECONDS", 0.3)
    server.answers += answers
    with pytest.raises(UserError, match=cause):
        download_text(mirror.Mirror(), 7)
    assert not server.answers
    assert not [path for path in server.cache.rglob("*pg7*") if path.suffix != ".lock"]


def test_a_barred_host_is_never_asked(server, monkeypatch):
    monkeypatch.setattr(mirror, "_WEBSITE", {"127.0.0.1"})
    with pytest.raises(UserError, match="bars programs"):
        download_text(mirror.Mirror(), 7)
    assert not server.asked

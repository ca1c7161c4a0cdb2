"""Clients that pause, against the real web server."""

import socket
import threading
from contextlib import ExitStack, closing
from functools import partial
from hashlib import sha256
from http.client import HTTPConnection, IncompleteRead
from random import Random

import pytest
import waitress
from django.db import connection, connections

from narrdb.server import channel
from narrdb.server.channel import DOWNLOAD_THREADS, create_server
from narrdb.tables import api
from narrdb.wsgi import application
from tests.installations import PATIENCE_SECONDS, wait_until

BLOCK, BLOCKS = b"x" * 2**20, 24


class Server:
    def __init__(self, running, port, cookie, stack):
        self.running, self.port, self.cookie, self.stack = running, port, cookie, stack

    def connect(self):
        client = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        self.stack.callback(client.close)
        client.connect()
        client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
        return client

    def ask(self, path="/api/v1/export/books.csv"):
        client = self.connect()
        client.request("GET", path, headers={"Cookie": self.cookie})
        return client

    def begin_upload(self, sent, length):
        client = self.connect()
        client.request("POST", "/health", b"x" * sent, {"Content-Length": str(length)})
        return client

    def answers(self):
        return [self.ask(path).getresponse().status for path in ("/health", "/")] == [200, 200]

    def channels(self):
        return list(self.running.active_channels.values())

    def spooled(self):
        return sum(channel.total_outbufs_len for channel in self.channels())


@pytest.fixture
def server(transactional_db, admin_client, add_text, monkeypatch):
    """An export is 24 MB here, all sent from within its real transaction."""

    def padded(selection, *format_and_options):
        with closing(selection.stream()) as rows:
            for _ in rows:
                yield from [BLOCK] * BLOCKS

    add_text("One.")
    monkeypatch.setattr(api, "_blocks", padded)
    monkeypatch.setitem(connections.settings["default"], "CONN_MAX_AGE", 0)
    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as stack:
        running = create_server(application, listener)
        threading.Thread(target=running.run, daemon=True).start()
        cookie = f"sessionid={admin_client.cookies['sessionid'].value}"
        yield Server(running, listener.getsockname()[1], cookie, stack)
    running.task_dispatcher.shutdown()
    running.trigger.pull_trigger(running.close)


def test_answers_are_those_of_the_stock_server():
    def echo(environ, start_response):
        start_response("200 OK", [("X-Path", environ["PATH_INFO"])])
        return [environ["wsgi.input"].read()] * 4

    def answers(create):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            running = create(listener)
            threading.Thread(target=running.run, daemon=True).start()
            with closing(HTTPConnection(*listener.getsockname(), PATIENCE_SECONDS)) as client:
                # A page, and a download that is too large for one of the spool's files.
                for path, body in (("/health", b"a"), ("/api/v1/bundle.zip", large)):
                    client.request("POST", path, body)
                    response = client.getresponse()
                    headers = {one for one in response.getheaders() if one[0] != "Date"}
                    yield response.status, headers, sha256(response.read()).digest()
            running.task_dispatcher.shutdown()
            running.trigger.pull_trigger(running.close)

    def stock(listener):
        return waitress.create_server(echo, sockets=[listener.dup()], ident="narrdb")

    large = Random(0).randbytes(6 * 2**20)
    ours = list(answers(partial(create_server, echo)))

    assert ours == list(answers(stock))
    assert ours[1][2] == sha256(large * 4).digest()


def transactions():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT FROM pg_stat_activity"
            " WHERE datname = current_database() AND state = 'idle in transaction'"
        )
        return cursor.rowcount


def test_paused_downloads_hold_no_thread_or_transaction_and_can_go_on(server):
    paused = [server.ask().getresponse() for _ in range(9)]

    wait_until(lambda: not any(channel.requests for channel in server.channels()))
    assert transactions() == 0
    assert server.answers()
    assert paused[0].read() == BLOCK * BLOCKS

    server.running.adj.channel_timeout = server.running.next_channel_cleanup = 0
    wait_until(lambda: not server.channels())
    with pytest.raises((IncompleteRead, ConnectionResetError)):
        paused[1].read()


def test_with_the_spool_full_pages_answer_and_only_paused_downloads_are_cut(server, monkeypatch):
    monkeypatch.setattr(channel, "DOWNLOAD_SPOOL_BYTES", 0)
    first = server.ask().getresponse()
    paused = [server.ask() for _ in range(8)]

    wait_until(lambda: transactions() == DOWNLOAD_THREADS)
    assert server.answers()
    assert server.spooled() < DOWNLOAD_THREADS * 3 * len(BLOCK)
    assert first.read() == BLOCK * BLOCKS

    monkeypatch.setattr(channel, "STALL_SECONDS", 0.1)
    wait_until(lambda: not any(channel.requests for channel in server.channels()))
    assert transactions() == 0
    with pytest.raises((IncompleteRead, ConnectionResetError)):
        paused[0].getresponse().read()


def test_paused_uploads_keep_nobody_out(server, monkeypatch):
    monkeypatch.setattr(channel, "MAX_CONNECTIONS", 10)
    for _ in range(20):
        server.begin_upload(1, 1000)

    assert server.answers()
    wait_until(lambda: len(server.channels()) <= 10)


def test_uploads_share_a_bounded_spool(server, monkeypatch):
    monkeypatch.setattr(channel, "UPLOAD_SPOOL_BYTES", 3 * 2**20)
    server.begin_upload(2 * 2**20, 3 * 2**20)
    wait_until(lambda: [one._uploaded() for one in server.channels()] == [2 * 2**20])

    refused = server.begin_upload(2 * 2**20, 2 * 2**20).getresponse()

    assert (refused.status, b"Too many uploads" in refused.read()) == (507, True)

"""waitress, changed so that no slow client holds a thread for long.

This is the one module that relies on waitress's internals (its channel, parser, buffers and task
dispatcher), so pyproject.toml bounds that library's version. It does so for faults of the stock
server, which tests/narrdb/server/test_channel.py provokes, and not for speed:

- It makes a thread wait for a paused client for ever, and never closes that client's connection.
- Its one pool of threads lets a few long downloads stop every page.
- It drops an upload that does not fit on the disk without an answer.
"""

import shutil
import socket
import struct
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

import waitress
from django.urls import Resolver404, resolve
from waitress.buffers import OverflowableBuffer
from waitress.channel import ClientDisconnected, HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ThreadedTaskDispatcher
from waitress.utilities import Error

from narrdb.database.connection import full_disk_message
from narrdb.web.api import DownloadView
from narrdb.web.error_handlers import INSUFFICIENT_STORAGE, error_for_path
from narrdb.web.middleware import MAX_REQUEST_BYTES

# Slow uploads and downloads wait in temporary files, up to these sizes for all clients together.
DOWNLOAD_SPOOL_BYTES = 2**30
UPLOAD_SPOOL_BYTES = 2 * 2**30
# How long a thread and its transaction wait for a paused client, once the spool is full.
STALL_SECONDS = 60
# A browser opens six. Each takes up to three descriptors, of the 1,024 that a process often has.
MAX_CONNECTIONS = 200
# A temporary file is freed only when all of it has been sent.
_FILE_BYTES = 16 * 2**20
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)
# A browser opens six connections to a host.
_THREADS = 8
# Downloads have threads of their own, so that any number of them leave pages and /health alone.
DOWNLOAD_THREADS = 4
# A connection that has been silent for this long is closed, and what it had spooled is freed.
IDLE_SECONDS = 300
# An address may hold the longest query, with every character escaped.
MAX_HEADER_BYTES = 256 * 2**10


def create_server(application: Any, listener: socket.socket) -> Any:
    """Return a waitress server for the WSGI application, ready for its `run`."""
    server = waitress.create_server(
        application,
        # A copy, so that the caller may close its own while these threads still poll.
        sockets=[listener.dup()],
        # `_Dispatcher` has the threads.
        threads=0,
        # `Channel` keeps both of these limits in its own way.
        outbuf_high_watermark=sys.maxsize,
        connection_limit=2 * MAX_CONNECTIONS,
        channel_timeout=IDLE_SECONDS,
        ident="narrdb",
        # `narrdb.web.middleware` judges them, so that the same holds under any WSGI server.
        clear_untrusted_proxy_headers=False,
        # Refused by its header, before waitress has stored any of it.
        max_request_body_size=MAX_REQUEST_BYTES,
        max_request_header_size=MAX_HEADER_BYTES,
        # select() fails on descriptors past 1023, which an upload of many files reaches.
        asyncore_use_poll=True,
    )
    server.channel_class = Channel
    server.task_dispatcher = _Dispatcher()
    return server


class _NoRoomError(Error):
    def __init__(self, sentence: str, path: str) -> None:
        self.answer = error_for_path(sentence, INSUFFICIENT_STORAGE, path)

    def to_response(self, ident: str | None = None) -> tuple[str, list[Any], bytes]:
        status = f"{self.answer.status_code} {self.answer.reason_phrase}"
        return status, list(self.answer.items()), self.answer.content


class _Spool(OverflowableBuffer):
    """With no room left it lets the rest go by, since a browser listens only once it has sent."""

    def __init__(self, request: HTTPRequestParser) -> None:
        super().__init__(request.adj.inbuf_overflow)
        self.request = request

    def append(self, data: bytes) -> None:
        if self.request.error:
            return
        try:
            super().append(data)
        except OSError as error:
            if not full_disk_message(error):
                raise
            self.refuse(full_disk_message(error))

    def refuse(self, sentence: str) -> None:
        self.request.error = _NoRoomError(sentence, self.request.path)
        with suppress(OSError):
            self.close()


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Spool(self)


class Channel(HTTPChannel):
    """One client's connection. Its server needs an `outbuf_high_watermark` that is never met."""

    parser_class = _Parser
    current_outbuf_count: int

    def add_channel(self, map: Any = None) -> None:  # noqa: A002
        """Close the longest silent connection, rather than keep a new one waiting."""
        others = [channel for channel in self._all() if channel.connected]
        if len(others) >= MAX_CONNECTIONS:
            min(others, key=lambda one: (bool(one.requests), one.last_activity)).drop()
        super().add_channel(map)

    def received(self, data: bytes) -> bool:
        is_large = self._uploaded() > self.adj.inbuf_overflow
        if is_large and sum(channel._uploaded() for channel in self._all()) > UPLOAD_SPOOL_BYTES:
            self.request.body_rcv.buf.refuse("Too many uploads are under way: try again later.")
        return bool(super().received(data))

    def write_soon(self, data: Any) -> int:
        """Spool the data. With no room left, wait for the client as long as it keeps reading."""
        with self.outbuf_lock:
            while self.connected and not self._has_room():
                if time.time() - self.last_activity > STALL_SECONDS:
                    self.drop()
                    raise ClientDisconnected
                self.server.pull_trigger()
                self.outbuf_lock.wait(min(1, STALL_SECONDS))
            if self.current_outbuf_count >= _FILE_BYTES:
                # This is how waitress itself asks for a new file.
                self.current_outbuf_count = self.adj.outbuf_high_watermark
        return int(super().write_soon(data))

    def writable(self) -> bool:
        # waitress would close a timed-out connection only when it could next write to it.
        if self.will_close and self.total_outbufs_len:
            self.drop()
        return bool(super().writable())

    def drop(self) -> None:
        """End the connection, from any thread. A reset tells the client that its file is cut."""
        self.connected = False
        # The socket is None once waitress has closed it.
        with suppress(OSError, AttributeError):
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
            self.socket.shutdown(socket.SHUT_RDWR)
        self.will_close = True

    def _all(self) -> list["Channel"]:
        return list(self.server.active_channels.values())

    def _uploaded(self) -> int:
        request = self.request
        return 0 if not request or request.error or not request.body_rcv else len(request.body_rcv)

    def _has_room(self) -> bool:
        if self.total_outbufs_len <= self.adj.outbuf_overflow:
            return True
        spooled = sum(channel.total_outbufs_len for channel in self._all())
        # The database may be on the same disk.
        free = shutil.disk_usage(tempfile.gettempdir()).free
        return bool(spooled < DOWNLOAD_SPOOL_BYTES < free)


class _Dispatcher:
    """Queues each request for the threads of its kind. A request that waits holds no thread."""

    def __init__(self) -> None:
        self._pages, self._downloads = ThreadedTaskDispatcher(), ThreadedTaskDispatcher()
        self._pages.set_thread_count(_THREADS)
        self._downloads.set_thread_count(DOWNLOAD_THREADS)

    def add_task(self, channel: Channel) -> None:
        threads = self._downloads if _is_download(channel.requests[0]) else self._pages
        threads.add_task(channel)

    def shutdown(self) -> None:
        self._pages.shutdown()
        self._downloads.shutdown()


def _is_download(request: HTTPRequestParser) -> bool:
    """Whether it asks for one of the API's files, or for a page's figure as an image."""
    if request.error:
        return False
    try:
        view = resolve(request.path).func
    except Resolver404:
        return False
    is_file = issubclass(getattr(view, "view_class", object), DownloadView)
    return is_file or "image" in parse_qs(request.query)

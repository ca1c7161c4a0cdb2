"""The web server: waitress, in threads of the `serve` command."""

import errno
import gc
import ipaddress
import logging
import socket
import sys
import threading
from argparse import ArgumentTypeError
from ipaddress import ip_address
from typing import Any
from urllib.parse import parse_qs, urlsplit

import psutil
import waitress
from django.conf import settings
from django.core.checks.security.base import check_secret_key
from django.urls import Resolver404, resolve
from waitress.parser import HTTPRequestParser
from waitress.task import ThreadedTaskDispatcher

from analysis.errors import UserError
from narrdb.environment import HIGHEST_PORT
from narrdb.server.channel import MAX_CONNECTIONS, Channel
from narrdb.web.api import DownloadView
from narrdb.web.middleware import MAX_REQUEST_BYTES

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")

logger = logging.getLogger(__name__)


def check_security(listener: socket.socket) -> None:
    """Of what `check --deploy` looks at, a user can get only the key and the lack of TLS wrong."""
    if public := urlsplit(settings.NARRDB_PUBLIC_URL).hostname:
        # A container listens on all of its addresses, even if it is published on loopback only.
        is_exposed = public not in _THIS_MACHINE
    else:
        is_exposed = not ip_address(listener.getsockname()[0]).is_loopback
    if is_exposed and check_secret_key(None):
        raise UserError(
            "The secret key is too weak to serve other machines: set NARRDB_SECRET_KEY to 50 or "
            "more random characters, or unset it to have one generated."
        )
    if is_exposed and not settings.SECURE_SSL_REDIRECT:
        logger.warning(
            "Warning: passwords will cross the network unencrypted. Unless you trust all of it, "
            "put a TLS proxy in front and set NARRDB_PUBLIC_URL to its https:// address."
        )


# A browser opens six connections to a host.
_THREADS = 8
# Downloads have threads of their own, so that any number of them leave pages and /health alone.
DOWNLOAD_THREADS = 4
# A connection that has been silent for this long is closed, and what it had spooled is freed.
IDLE_SECONDS = 300
# An address may hold the longest query, with every character escaped.
MAX_HEADER_BYTES = 256 * 2**10


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > HIGHEST_PORT:
        raise ArgumentTypeError(f"give a whole number up to {HIGHEST_PORT}")
    return int(text)


def listen(host: str, port: int) -> socket.socket:
    host = host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(f"Port {port} is in use: choose another with --port.") from error
        raise UserError(f"Could not listen on {host}, port {port}: {error.strerror}.") from error


def address(listener: socket.socket) -> str:
    """What to type in a browser."""
    host, port = listener.getsockname()[:2]
    shown = "localhost" if ipaddress.ip_address(host).is_unspecified else _in_url(host)
    return settings.NARRDB_PUBLIC_URL or f"http://{shown}:{port}"


def start(listener: socket.socket, host: str) -> None:
    """Answer requests until this process ends."""
    from narrdb.wsgi import application

    # Otherwise each full collection walks all of Django, and one request in twenty waits for it.
    gc.freeze()
    settings.ALLOWED_HOSTS += _own_names(listener, host)
    threading.Thread(target=create_server(application, listener).run, daemon=True).start()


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


def _own_names(listener: socket.socket, host: str) -> list[str]:
    """The names by which a browser may reach the listener."""
    bound = listener.getsockname()[0]
    if not ipaddress.ip_address(bound).is_unspecified:
        return [host, _in_url(bound)]
    addresses = [
        _in_url(entry.address)
        for interface in psutil.net_if_addrs().values()
        for entry in interface
        if entry.family == listener.family
    ]
    name = socket.gethostname()
    return [name, f"{name}.local", _in_url(bound), *addresses]


def _in_url(ip_address: str) -> str:
    return f"[{ip_address}]" if ":" in ip_address else ip_address

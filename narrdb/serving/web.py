"""The web server: waitress, in threads of the `serve` command."""

import errno
import gc
import ipaddress
import socket
import threading
from argparse import ArgumentTypeError

import psutil
import waitress
from django.conf import settings

from analysis.errors import UserError
from narrdb.serving.environment import HIGHEST_PORT
from narrdb.serving.gates import MAX_REQUEST_BYTES
from narrdb.serving.spooling import Channel

# A browser opens six connections to a host, and a long download should not hold up a page.
_THREADS = 8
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
    server = waitress.create_server(
        application,
        # A copy, so that the caller may close its own while these threads still poll.
        sockets=[listener.dup()],
        threads=_THREADS,
        ident="narrdb",
        # `narrdb.serving.proxy` judges them, so that the same holds under any WSGI server.
        clear_untrusted_proxy_headers=False,
        # Refused by its header, before waitress has stored any of it.
        max_request_body_size=MAX_REQUEST_BYTES,
        max_request_header_size=MAX_HEADER_BYTES,
        # select() fails on descriptors past 1023, which an upload of many files reaches.
        asyncore_use_poll=True,
    )
    server.channel_class = Channel
    threading.Thread(target=server.run, daemon=True).start()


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

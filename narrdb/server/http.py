"""Listen on a port, check that it is safe to, and serve the application in threads."""

import errno
import gc
import logging
import socket
import threading
from argparse import ArgumentTypeError
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil
from django.conf import settings
from django.core import checks
from django.core.wsgi import get_wsgi_application

from analysis.errors import UserError
from narrdb.environment import HIGHEST_PORT
from narrdb.server.channel import create_server

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")

logger = logging.getLogger(__name__)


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


def check_security(listener: socket.socket) -> None:
    """Refuse a weak secret key, and warn of a lack of TLS, if other machines can connect.

    Of what `check --deploy` looks at, a user can get only these two wrong.
    """
    if public := urlsplit(settings.NARRDB_PUBLIC_URL).hostname:
        # A container listens on all of its addresses, even if it is published on loopback only.
        is_exposed = public not in _THIS_MACHINE
    else:
        is_exposed = not ip_address(listener.getsockname()[0]).is_loopback
    if is_exposed and _has_weak_key():
        raise UserError(
            "The secret key is too weak to serve other machines: set NARRDB_SECRET_KEY to 50 or "
            "more random characters, or unset it to have one generated."
        )
    if is_exposed and not settings.SECURE_SSL_REDIRECT:
        logger.warning(
            "Warning: passwords will cross the network unencrypted. Unless you trust all of it, "
            "put a TLS proxy in front and set NARRDB_PUBLIC_URL to its https:// address."
        )


def address(listener: socket.socket) -> str:
    """Return the address to type in a browser."""
    host, port = listener.getsockname()[:2]
    shown = "localhost" if ip_address(host).is_unspecified else _in_url(host)
    return settings.NARRDB_PUBLIC_URL or f"http://{shown}:{port}"


def start(listener: socket.socket, host: str) -> None:
    """Answer requests until this process ends."""
    application = get_wsgi_application()
    # Otherwise each full collection walks all of Django, and one request in twenty waits for it.
    gc.freeze()
    settings.ALLOWED_HOSTS += _own_names(listener, host)
    threading.Thread(target=create_server(application, listener).run, daemon=True).start()


def _own_names(listener: socket.socket, host: str) -> list[str]:
    """The names by which a browser may reach the listener."""
    bound = listener.getsockname()[0]
    if not ip_address(bound).is_unspecified:
        return [host, _in_url(bound)]
    addresses = [
        _in_url(entry.address)
        for interface in psutil.net_if_addrs().values()
        for entry in interface
        if entry.family == listener.family
    ]
    name = socket.gethostname()
    return [name, f"{name}.local", _in_url(bound), *addresses]


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _has_weak_key() -> bool:
    warnings = checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True)
    return any(warning.id == "security.W009" for warning in warnings)

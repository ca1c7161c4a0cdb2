"""What `serve` checks before it lets other machines in."""

import logging
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks.security.base import check_secret_key

from analysis.errors import UserError

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")

logger = logging.getLogger(__name__)


def check_exposure(listener: socket.socket) -> None:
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

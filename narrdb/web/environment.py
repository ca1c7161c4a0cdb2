"""The variables that say how narrdb is reached. Settings import this, so no models."""

import os
import re
from ipaddress import IPv4Network, IPv6Network, ip_network

from analysis.errors import UserError

_ORIGIN = re.compile(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:.]+\])(?::(\d{1,5}))?/*")
HIGHEST_PORT = 65535
_USUAL_PORTS = {"http": "80", "https": "443"}
_LOOPBACK = ("127.0.0.0/8", "::1")
# Requests a minute for each user: more than a script that waits for each answer usually makes.
API_RATE = 3000


def listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def public_url() -> str:
    """As a browser spells it in `Origin`, which the CSRF check compares letter by letter."""
    if not (given := os.environ.get("NARRDB_PUBLIC_URL", "").strip()):
        return ""
    found = _ORIGIN.fullmatch(given.lower())
    if not found or int(found[3] or 0) > HIGHEST_PORT:
        raise UserError(
            "NARRDB_PUBLIC_URL must be an address with no path, such as https://novels.example.org."
        )
    scheme, host, port = found.groups()
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")


def proxies() -> list[IPv4Network | IPv6Network]:
    """Whose forwarding headers are believed. Without a public address, nobody's are."""
    names = listed("NARRDB_PROXIES") or (_LOOPBACK if public_url() else ())
    try:
        return [ip_network(name, strict=False) for name in names]
    except ValueError:
        raise UserError(
            "NARRDB_PROXIES takes IP addresses or networks, such as 10.0.0.5,172.16.0.0/12."
        ) from None


def api_rate() -> int:
    given = os.environ.get("NARRDB_API_RATE", "").strip() or str(API_RATE)
    if not re.fullmatch("[1-9][0-9]{0,8}", given):
        raise UserError("NARRDB_API_RATE takes a whole number above 0.")
    return int(given)

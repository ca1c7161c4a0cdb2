"""Every entry of the URL table, named or not, with an address that it matches."""

import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

_VALUES = ("1", "x", "auth", "annotations", "authtoken")


class Route(NamedTuple):
    template: str
    example: str
    view: Callable


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        pattern = prefix + entry.pattern.regex.pattern.removeprefix("^")
        if isinstance(entry, URLResolver):
            yield from routes(entry, pattern)
        else:
            template, names = normalize(pattern)[0]
            starred = "/" + template % dict.fromkeys(names, "*")
            yield Route(starred, _example(pattern, template, names), entry.callback)


def _example(pattern, template, names):
    for values in product(_VALUES, repeat=len(names)):
        filled = template % dict(zip(names, values, strict=True))
        if re.match(pattern, filled):
            return "/" + filled
    raise AssertionError(f"No value fits {pattern}.")

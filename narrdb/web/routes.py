"""The two kinds of route that the features declare."""

from collections.abc import Callable
from typing import Any

from django.urls import URLPattern, path
from django.views import View

from narrdb.web.rendering import for_staff


def page(
    route: str, view: Callable[..., Any], name: str, given: dict[str, Any] | None = None
) -> URLPattern:
    """Return the route of a page for staff. `given` holds further arguments for the view."""
    return path(route, for_staff(view), given, name=name)


def endpoint(route: str, view: type[View], name: str) -> URLPattern:
    """Return a route of the API."""
    return path(route, view.as_view(), name=name)

"""What every page shares: the login check, the shell, and the reading of its address."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.errors import UserError
from annotations.models import Book

View = Callable[..., HttpResponse]

# No offset or row number is longer, and PostgreSQL's integers hold this many.
_MOST_DIGITS = 9
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def for_staff(view: View) -> View:
    """Let in whoever the admin does. A script is told why it failed, not sent to the login form."""
    guarded = admin.site.admin_view(view)

    @wraps(guarded)
    def respond(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if is_fragment(request) and not admin.site.has_permission(request):
            return signed_out()
        try:
            return guarded(request, **arguments)
        except UserError as error:
            if "text/html" in request.headers.get("Accept", "") and not is_fragment(request):
                return render(request, "pages/error.html", {"reason": str(error)}, status=400)
            return plain_error(str(error), status=400)

    return respond


def signed_out() -> HttpResponse:
    return plain_error("You are signed out. Reload the page to sign in.", status=403)


def is_fragment(request: HttpRequest) -> bool:
    """Whether a script asks for part of a page."""
    return "HX-Request" in request.headers


def render_page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    # A template calls the function, so only a page that asks makes the query.
    shared = {**admin.site.each_context(request), "title": title, "has_books": Book.objects.exists}
    return render(request, template, shared | context)


def whole_number(text: str | None) -> int:
    """A number from an address; 0 for anything else."""
    return int(text) if text and text.isdecimal() and len(text) <= _MOST_DIGITS else 0


def plain_error(sentence: str, *, status: int) -> HttpResponse:
    """The pages' scripts show a plain text answer as it is."""
    return HttpResponse(sentence, status=status, content_type="text/plain; charset=utf-8")


def announce_label(response: HttpResponse) -> HttpResponse:
    """Have the page start watching the rerun that a label has queued."""
    response["HX-Trigger"] = "labelled"
    return response


def reflowed(text: str) -> str:
    """Return the text with a line for each paragraph or speech, however the file wraps them."""
    return "\n".join(" ".join(part.split()) for part in _PARAGRAPH_BREAK.split(text))

"""The queue that an address asks for."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from analysis.errors import UserError
from annotations.actions.changing import require
from annotations.admin.access import signed_in
from annotations.compiled import compiled
from annotations.labelling.known import known_character
from annotations.models import Book
from annotations.reviewing.queues import Order, Queue
from narrdb.web.rendering import whole_number


def queue_of(request: HttpRequest, slug: str) -> Queue:
    user = signed_in(request)
    require(user, "add_label")
    if not (found := _with_slug(slug)):
        raise Http404("There is no such book.")
    book = found[0]
    query = request.GET
    order = query.get("queue") or (Order.CHARACTER if query.get("character") else Order.USEFUL)
    if order not in Order.values:
        raise UserError(f"A queue is one of {', '.join(Order.values)}.")
    character = assignment = None
    if order == Order.CHARACTER and query.get("character"):
        try:
            character = known_character(book, whole_number(query.get("character")), user)
        except UserError:
            raise Http404("This book has no such character.") from None
    if query.get("assignment"):
        assignment = get_object_or_404(book.assignments, pk=whole_number(query.get("assignment")))
    return Queue(book, user, Order(order), character, assignment)


@compiled
def _with_slug(slug: Any) -> QuerySet[Book]:
    return Book.objects.filter(slug=slug).order_by()

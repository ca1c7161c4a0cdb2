"""Write a query, see its rows, and keep it. Every query is an address."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis.errors import UserError
from annotations.actions.queries import delete_query, may_delete
from annotations.admin.base import signed_in
from annotations.models import SavedQuery
from narrdb.sql.execution import run
from narrdb.sql.limits import configured_limits
from narrdb.sql.saved import EXAMPLES, find_query, save
from narrdb.sql.sessions import NoRoleError
from narrdb.sql.statements import Values, parse
from narrdb.tables.formats import FORMATS
from narrdb.tables.registry import TABLES, vector_type
from narrdb.tables.results import as_grid
from narrdb.web.rendering import render_page

_SHOWN = 500  # rows: more are for a download


def console(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {}
    try:
        context |= _question(request)
        if context["sql"].strip():
            context |= _answer(context["sql"], context["values"])
    except NoRoleError as error:
        context |= {"problem": error.reason, "statements": error.statements}
    except UserError as error:
        context["problem"] = str(error)
    return render_page(
        request,
        "pages/sql/console.html",
        "SQL",
        tables=TABLES.values(),
        vector_type=vector_type(),
        examples=EXAMPLES.values(),
        queries=SavedQuery.objects.select_related("user"),
        **context,
    )


def parameters(request: HttpRequest) -> HttpResponse:
    """The fields for the query being typed. While it makes no sense, the old ones stay."""
    try:
        names = parse(request.GET.get("sql", "")).names
    except UserError:
        return HttpResponse(status=204)
    fields = [(name, request.GET.get(name, "")) for name in names]
    return render(request, "pages/sql/parameters.html", {"fields": fields})


@require_POST
def keep(request: HttpRequest) -> HttpResponse:
    """Save the query in the address under the title in the form."""
    question = _question(request)
    try:
        query = save(
            request.POST.get("title", ""),
            question["sql"],
            question["values"],
            description=request.POST.get("description", ""),
            user=signed_in(request),
        )
    except UserError as error:
        messages.error(request, f"Nothing was saved. {error}")
        return redirect(f"{reverse('sql:console')}?{request.GET.urlencode()}")
    messages.success(request, "Saved. Share this page's address.")
    return redirect(f"{reverse('sql:console')}?saved={query.slug}")


@require_POST
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    query = find_query(slug)
    delete_query(query, user=signed_in(request))
    messages.success(request, f"Deleted “{query}”.")
    return redirect("sql:console")


def _question(request: HttpRequest) -> dict[str, Any]:
    given: dict[str, Any] = request.GET.dict()
    question: dict[str, Any] = {}
    if "saved" in given:
        query = find_query(given["saved"])
        question = {"query": query, "may_delete": may_delete(query, signed_in(request))}
        given = {"sql": query.sql, **query.parameters, **given}
    # A browser sends a text area's line ends as CR LF.
    sql = given.get("sql", "").replace("\r\n", "\n")
    try:
        names = parse(sql).names
    except UserError:
        # Running it will say why. The values are kept for when it has been mended.
        names = [name for name in given if f":{name}" in sql and name != "sql"]
    return question | {
        "sql": sql,
        "values": {name: given[name] for name in names if name in given},
        "fields": [(name, given.get(name) or "") for name in names],
    }


def _answer(sql: str, values: Values) -> dict[str, Any]:
    limits = configured_limits()
    result = run(sql, values, replace(limits, rows=min(limits.rows, _SHOWN)))
    return {
        "result": result,
        "grid": as_grid(result.types, list(result.rows())),
        "limits": limits,
        "formats": FORMATS,
        "address": urlencode({"sql": sql} | {name: one or "" for name, one in values.items()}),
    }

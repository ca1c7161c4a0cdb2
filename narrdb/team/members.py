"""Who is on the team, and in which role."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from analysis.errors import UserError
from annotations import roles
from annotations.actions.members import add_member, admit, change_role, manages_members
from annotations.admin.access import signed_in
from annotations.admin.concurrency import OneValueForm
from narrdb.accounts.login import login_path
from narrdb.web.rendering import render_page


def members(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    name, role, password = (request.POST.get(key, "") for key in ("name", "role", "password"))
    try:
        member = add_member(name, role, password=password, user=signed_in(request))
    except UserError as error:
        return _page(request, refusal=str(error), name=name, role=role)
    messages.success(request, f"Added {member} as {role}.")
    return redirect("team:members") if password else _with_link(request, member)


@require_POST
def role(request: HttpRequest, member_id: int) -> HttpResponse:
    member, chosen = get_object_or_404(User, pk=member_id), request.POST.get("role", "")
    try:
        OneValueForm("role", roles.role_of(member), request.POST).check()
        change_role(member, chosen, user=signed_in(request))
    except UserError as error:
        messages.error(request, f"Nothing was saved for {member}. {error}")
    else:
        messages.success(request, f"The role of {member} is now {chosen}.")
    return redirect("team:members")


@require_POST
def link(request: HttpRequest, member_id: int) -> HttpResponse:
    member = get_object_or_404(User, pk=member_id, is_active=True)
    admit(member, user=signed_in(request))
    return _with_link(request, member)


def _with_link(request: HttpRequest, member: User) -> HttpResponse:
    """In the response itself, so that the link is kept in no cookie or session."""
    return _page(request, invited=member, link=request.build_absolute_uri(login_path(member)))


def _page(request: HttpRequest, role: str = roles.ANNOTATOR, **context: Any) -> HttpResponse:
    people = User.objects.filter(is_active=True).order_by("username")
    with_roles = ((one, roles.role_of(one)) for one in people)
    return render_page(
        request,
        "pages/team/members.html",
        "Members",
        members=[(one, own, OneValueForm("role", own)) for one, own in with_roles],
        roles=roles.CHOICES,
        chosen_role=role,
        manages=manages_members(signed_in(request)),
        **context,
    )

"""Logging in, changing a password, a user's API token, and the health check."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm, UsernameField
from django.db import Error, connection, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_safe
from rest_framework.authtoken.models import Token

from annotations.actions.accounts import derive_token, issue_token, revoke_token
from annotations.admin.base import signed_in
from annotations.models.fields import NAME_LENGTH
from narrdb.accounts.login import user_for
from narrdb.accounts.login_throttling import Attempt, ThrottledError
from narrdb.web import forms
from narrdb.web.rendering import View, render_page


def _throttled(view: View) -> View:
    @wraps(view)
    def respond(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except ThrottledError as error:
            response = render_page(request, "pages/barred.html", "Wait a while", reason=error)
            response.status_code, response["Retry-After"] = 429, error.seconds
            return response

    return respond


@_throttled
@require_http_methods(["GET", "HEAD", "POST"])
def _with_password(request: HttpRequest, form: Callable[..., Any], name: str) -> HttpResponse:
    """Django's forms redirect when they accept, and show themselves again when they refuse."""
    attempt = Attempt(request, "password", name) if request.method == "POST" else None
    response: HttpResponse = form(request)
    if attempt and isinstance(response, HttpResponseRedirect):
        attempt.succeeded(response)
    return response


@login_not_required
def log_in(request: HttpRequest) -> HttpResponse:
    # Read as the form reads it, or each spelling of a name would get tries of its own.
    name = UsernameField(max_length=NAME_LENGTH).to_python(request.POST.get("username")) or ""
    return _with_password(request, form=admin.site.login, name=name)


def change_password(request: HttpRequest) -> HttpResponse:
    """It asks for the old one, which whoever found a browser logged in could guess at."""
    if not signed_in(request).has_usable_password():
        return _choose_password(request)
    name = request.user.get_username()
    return _with_password(request, form=admin.site.password_change, name=name)


class _FirstPasswordForm(SetPasswordForm, forms.Form):
    pass


def _choose_password(request: HttpRequest) -> HttpResponse:
    form = _FirstPasswordForm(signed_in(request), request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is saved. You can change it in your menu.")
        return redirect(settings.LOGIN_REDIRECT_URL)
    return render_page(request, "pages/choose_password.html", "Choose a password", form=form)


@login_not_required
@require_GET
@never_cache
@_throttled
def login_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    attempt = Attempt(request, "link", str(user_id))
    response = redirect(settings.LOGIN_REDIRECT_URL)
    with transaction.atomic():
        if user := user_for(user_id, token):
            login(request, user)
    if user:
        attempt.succeeded(response)
        if not user.has_usable_password():
            return redirect("admin:password_change")
    elif not request.user.is_authenticated:
        messages.error(
            request,
            "That link has been used or has expired. "
            "Log in with your password, or ask for a new link: narrdb serve prints one too.",
        )
        return redirect(settings.LOGIN_URL)
    return response


def token(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method == "POST":
        if "revoke" in request.POST:
            revoke_token(user)
        else:
            issue_token(user, replace=True)
        return redirect("pages:token")
    row = Token.objects.filter(user=user).first()
    return render_page(
        request,
        "pages/token.html",
        "REST API",
        token=row,
        key=row and derive_token(row),
        api=request.build_absolute_uri(reverse("api-index")),
    )


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """For load balancers and containers: needs no login and tells nothing of the data."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})

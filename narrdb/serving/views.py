from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.db import Error, connection, transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_safe

from narrdb.serving.login import user_for


@require_GET
@never_cache
@transaction.atomic
def login_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    if user := user_for(user_id, token):
        login(request, user)
    elif not request.user.is_authenticated:
        messages.error(
            request,
            "That link has been used or has expired. "
            "Log in with your password, or ask for a new link: narrdb serve prints one too.",
        )
        return redirect(settings.LOGIN_URL)
    return redirect(settings.LOGIN_REDIRECT_URL)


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

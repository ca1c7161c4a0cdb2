"""A user's own API token."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from rest_framework.authtoken.models import Token

from annotations.actions.tokens import derive_token, issue_token, revoke_token
from annotations.admin.access import signed_in
from narrdb.web.rendering import render_page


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

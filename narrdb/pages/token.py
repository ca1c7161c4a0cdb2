"""A user's own API token."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from rest_framework.authtoken.models import Token

from annotations.actions.tokens import issue_token, revoke_token
from annotations.admin.access import signed_in
from narrdb.pages.rendering import render_page

# Holds it from the form to the one page that shows it.
_NEW_TOKEN = "new_api_token"


def token(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method == "POST":
        if "revoke" in request.POST:
            revoke_token(user)
        else:
            request.session[_NEW_TOKEN] = issue_token(user, replace=True)
        return redirect("pages:token")
    return render_page(
        request,
        "pages/token.html",
        "REST API",
        token=Token.objects.filter(user=user).first(),
        new_token=request.session.pop(_NEW_TOKEN, None),
        api=request.build_absolute_uri(reverse("api-index")),
    )

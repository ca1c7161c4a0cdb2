"""Limit the guessing of passwords and login links, without letting a guesser lock others out.

A browser that has logged in to an account carries a signed cookie, and has tries of its own there
that nobody else can use up: OWASP's "device cookie".
"""

import math
import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from analysis.errors import UserError
from annotations.locks import lock_until_commit
from annotations.models import LoginAttempt
from narrdb.web.middleware import client_address

WINDOW = timedelta(minutes=15)
MAX_FAILURES = 5  # on one account, from one address or known browser
MAX_FROM_ADDRESS = 50  # a class behind one address mistypes this often; a sweep needs more
MAX_ON_ACCOUNT = 100  # so it takes twenty addresses to keep new browsers out of an account

_COOKIE = "known_browser"
_COOKIE_LIFE = timedelta(days=365)


class ThrottledError(UserError):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = math.ceil(wait.total_seconds())
        minutes = math.ceil(self.seconds / 60)
        super().__init__(
            f"Too many failed attempts. Try again in {minutes} minute{'s' * (minutes != 1)}."
        )


class Attempt:
    """Counted as a failure from the start, so that guesses sent at once cannot all get through."""

    def __init__(self, request: HttpRequest, means: str, account: str) -> None:
        """Each means of logging in is counted apart, so a link works while passwords are barred."""
        self._request, self._means, self._account = request, means, account
        self._limits = self._applicable_limits()
        with transaction.atomic():
            lock_until_commit("logins")
            now = timezone.now()
            LoginAttempt.objects.filter(created__lte=now - WINDOW).delete()
            if until := self._barred_until():
                raise ThrottledError(until - now)
            self._rows = LoginAttempt.objects.bulk_create(
                LoginAttempt(key=key, created=now) for key in self._limits
            )

    def succeeded(self, response: HttpResponse) -> None:
        """Only this client's failures on this account are forgiven, not those on others."""
        own = Q(key=next(iter(self._limits))) | Q(pk__in=[row.pk for row in self._rows])
        LoginAttempt.objects.filter(own).delete()
        if self._means == "password":
            response.set_signed_cookie(
                _COOKIE,
                secrets.token_hex(16),
                salt=self._salt(),
                max_age=_COOKIE_LIFE,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )

    def _applicable_limits(self) -> dict[str, int]:
        """The narrowest comes first."""
        account = self._account
        browser = self._request.get_signed_cookie(
            _COOKIE, default=None, salt=self._salt(), max_age=_COOKIE_LIFE
        )
        if browser:
            return {self._key("browser", browser): MAX_FAILURES}
        address = client_address(self._request)
        limits = {
            self._key("both", address, account): MAX_FAILURES,
            self._key("account", account): MAX_ON_ACCOUNT,
        }
        # Behind a proxy that names no client, everybody would share one address.
        return limits | ({self._key("address", address): MAX_FROM_ADDRESS} if address else {})

    def _salt(self) -> str:
        """With the password's hash, so that a new password makes every browser a stranger."""
        owner = User.objects.filter(username=self._account.replace("\0", ""))
        return self._key(self._account, *owner.values_list("password", flat=True))

    def _barred_until(self) -> datetime | None:
        newest = LoginAttempt.objects.order_by("-created").values_list("created", flat=True)
        ends = (
            created + WINDOW
            for key, most in self._limits.items()
            for created in newest.filter(key=key)[most - 1 : most]
        )
        return max(ends, default=None)

    def _key(self, *parts: str) -> str:
        """A digest, since people type their password into the field for their name."""
        return salted_hmac(
            "narrdb login", ascii((self._means, *parts)), algorithm="sha256"
        ).hexdigest()

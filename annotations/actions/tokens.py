"""Each user's one key to the REST API."""

from django.contrib.auth.models import User
from django.db import transaction
from rest_framework.authtoken.models import Token


def issue_token(user: User, *, replace: bool = False) -> str:
    with transaction.atomic():
        if replace:
            revoke_token(user)
        return Token.objects.get_or_create(user=user)[0].key


def revoke_token(user: User) -> None:
    Token.objects.filter(user=user).delete()

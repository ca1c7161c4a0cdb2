"""The API's authentication, throttle and parser.

DRF loads these while it defines `APIView`, so this module must not import that.
"""

import json
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.authtoken.models import Token
from rest_framework.exceptions import AuthenticationFailed, ParseError
from rest_framework.parsers import BaseParser
from rest_framework.throttling import UserRateThrottle

from annotations.actions.accounts import find_token
from annotations.permissions import has_access

MAX_BODY = 16_384  # bytes: several times a label whose every name is of escaped emoji


class HashedTokenAuthentication(TokenAuthentication):
    """Finds the user of a token, of which only a digest is stored."""

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if (token := find_token(key)) is None:
            raise AuthenticationFailed("Invalid token.")
        if not has_access(token.user):
            raise AuthenticationFailed("This token's user is not an active member of staff.")
        return token.user, token


class PerMinuteThrottle(UserRateThrottle):
    """Keeps one user's script from taking the server from everybody else."""

    def get_rate(self) -> str:
        return f"{settings.NARRDB_API_RATE}/minute"


class SmallJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        body = stream.read(MAX_BODY + 1)
        if len(body) > MAX_BODY:
            raise ParseError(f"The body may have at most {MAX_BODY} bytes.")
        try:
            parsed = json.loads(body)
        except (ValueError, RecursionError) as error:
            raise ParseError(f"The body cannot be read as JSON: {error}") from None
        if not isinstance(parsed, dict):
            raise ParseError("The body must be one JSON object.")
        return parsed

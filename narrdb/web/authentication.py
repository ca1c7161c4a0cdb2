"""Find the user of a request's API token."""

from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.authtoken.models import Token
from rest_framework.exceptions import AuthenticationFailed

from annotations.actions.tokens import find_token
from annotations.permissions import has_access


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if (token := find_token(key)) is None:
            raise AuthenticationFailed("Invalid token.")
        if not has_access(token.user):
            raise AuthenticationFailed("This token's user is not an active member of staff.")
        return token.user, token

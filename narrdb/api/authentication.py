"""Find the user of a request's API token."""

from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.authtoken.models import Token
from rest_framework.exceptions import AuthenticationFailed

from annotations.actions.tokens import hash_token
from annotations.permissions import has_access


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        user, token = super().authenticate_credentials(hash_token(key))
        if not has_access(user):
            raise AuthenticationFailed("This token's user is not a member of staff.")
        return user, token

"""Give every failure one shape: {"detail": "A sentence."}."""

from typing import Any

from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.status import HTTP_409_CONFLICT
from rest_framework.views import exception_handler

from analysis.errors import UserError
from narrdb.pipeline.freshness import StaleError


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, StaleError):
        return Response({"detail": str(error)}, status=HTTP_409_CONFLICT)
    if isinstance(error, UserError):
        error = ParseError(str(error))
    elif isinstance(error, ValidationError) and isinstance(error.detail, dict):
        reasons = (f"{name}: {_in_words(said)}" for name, said in error.detail.items())
        # A reason may quote the input, and JSON can carry half a surrogate pair.
        error = ParseError(" ".join(reasons).encode(errors="backslashreplace").decode())
    return exception_handler(error, context)


def _in_words(said: Any) -> str:
    """A list's reasons come by the index of the item."""
    if isinstance(said, dict):
        return " ".join(map(_in_words, said.values()))
    return " ".join(map(str, said))

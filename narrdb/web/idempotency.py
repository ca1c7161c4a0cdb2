"""Make every submission take effect once: a repeat waits for the first, and gets its answer.

Django masks the CSRF token afresh for each page that it renders, so every form already carries a
key that names its page. A client of the API sends a key of its own as `Idempotency-Key`.
"""

import hashlib
import json
import logging
import zlib
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.db import Error
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from rest_framework.exceptions import APIException
from rest_framework.views import APIView

from annotations.locks import holding
from annotations.models import Edit, Submission
from narrdb.web.error_handlers import error_response, is_for_api
from narrdb.web.rendering import is_fragment

logger = logging.getLogger(__name__)

RETRY = timedelta(minutes=1)  # of a script's request, whose page stays open and may mean it anew
KEPT = timedelta(days=1)  # as long as the login link that an answer may show
_LARGEST_ANSWER = 2**20  # bytes, compressed; only the result of a query is larger
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_SAFE = ("GET", "HEAD", "OPTIONS", "TRACE")


class Idempotency:
    """Only a key's last submission is kept, so a page may set a value, change it, and set it again.

    A refusal is not kept: it changed nothing, and the next try may succeed.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> HttpResponse:
        request.submission = None
        with ExitStack() as request.submission_lock:
            response = self.get_response(request)
            if request.submission and response.status_code < 400 and not response.streaming:
                request.submission.keep(response)
        return response

    def process_view(self, request: Any, *view: Any) -> HttpResponse | None:
        """Runs after the checks of login, size and CSRF, before which no body may be read."""
        if request.method in _SAFE or not (key := _key(request)):
            return None
        if not (user_id := _user_id(request)):
            return None
        submission = _Submission(request, user_id, key)
        request.submission_lock.enter_context(holding(f"submission {submission.key}"))
        if (answer := submission.earlier_answer()) is None:
            request.submission = submission
        return answer


class _Submission:
    def __init__(self, request: HttpRequest, user_id: int, key: str) -> None:
        self._request, self._user_id = request, user_id
        self.key = _digest("row", user_id, key).hex()
        # An answer may hold a login link or a token, which the database alone must not give away.
        secret = _digest("answer", user_id, key, request.headers.get("Authorization"))
        self._cipher = Fernet(urlsafe_b64encode(_digest(secret, _content(request))))

    def earlier_answer(self) -> HttpResponse | None:
        row = Submission.objects.filter(key=self.key, answered__gt=timezone.now() - KEPT).first()
        if row is None:
            return None
        try:
            answer = json.loads(zlib.decompress(self._cipher.decrypt(bytes(row.answer))))
        except InvalidToken:
            if is_for_api(self._request):
                sentence = "That Idempotency-Key was used for another request; choose a new one."
                return error_response(self._request, sentence, 422)
            return None
        return self._replay(answer) if self._is_repeat(row, answer["status"]) else None

    def keep(self, response: HttpResponse) -> None:
        answer = {
            "status": response.status_code,
            "headers": dict(response.items()),
            "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
            "content": response.content.decode("latin-1"),
        }
        packed = zlib.compress(json.dumps(answer).encode())
        if len(packed) > _LARGEST_ANSWER:
            return
        now = timezone.now()
        try:
            Submission(self.key, self._user_id, now, self._cipher.encrypt(packed)).save()
            Submission.objects.filter(answered__lte=now - KEPT).delete()
        except Error:
            # The change has been made, and its author must be told so.
            logger.exception("The answer to a submission could not be kept.")

    def _is_repeat(self, row: Submission, status: int) -> bool:
        """Whether the same content with the same key is an accident, and not meant again."""
        if is_for_api(self._request):
            return True
        if is_fragment(self._request):
            if timezone.now() - row.answered > RETRY:
                return False
        elif status < 300:
            # The answer was a whole page, which the browser reloads by posting again.
            return True
        # After another change, such as an undo, the same values say something new.
        later = Submission.objects.filter(user_id=row.user_id, answered__gt=row.answered)
        edits = Edit.objects.filter(Q(user=row.user_id) | Q(undoes__user=row.user_id))
        return not (later.exists() or edits.filter(created__gt=row.answered).exists())

    def _replay(self, answer: dict[str, Any]) -> HttpResponse:
        content = answer["content"].encode("latin-1")
        response = HttpResponse(content, status=answer["status"], headers=answer["headers"])
        # A second click makes the browser drop the first answer, with its messages.
        for cookie in answer["cookies"]:
            response.cookies.load(cookie)
        return response


def _key(request: HttpRequest) -> str:
    if is_for_api(request):
        return request.headers.get("Idempotency-Key", "")
    if request.content_type not in _FORMS:
        # Review's answers come as JSON, each with a token that its edit keeps for good.
        return ""
    return request.headers.get("X-CSRFToken") or request.POST.get("csrfmiddlewaretoken", "")


def _user_id(request: Any) -> int | None:
    """None for a stranger, whom the view turns away. The API has not yet looked at its token."""
    if not (is_for_api(request) and "Authorization" in request.headers):
        return request.user.pk
    by_token, *_ = APIView().get_authenticators()
    try:
        found = by_token.authenticate(request)
    except APIException:
        return None
    return found[0].pk if found else None


def _content(request: HttpRequest) -> list[Any]:
    """What the request asks for. Of a form, not its bytes: each sending has another boundary."""
    target = [request.method, request.get_full_path()]
    if request.method != "POST" or request.content_type not in _FORMS:
        return [*target, request.body]
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append((name, upload.name, digest.digest()))
    return [*target, sorted(request.POST.lists()), files]


def _digest(*parts: object) -> bytes:
    return salted_hmac("narrdb submission", ascii(parts), algorithm="sha256").digest()

"""What every route that answers with a file shares."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.views import APIView

from narrdb.tables.output import printable
from narrdb.tables.schemas import FINDING_ERRORS, STALE


class DownloadView(APIView):
    """`narrdb serve` runs these views on threads apart from those of the pages."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The address decides the format, whatever the client says that it accepts."""
        return super().perform_content_negotiation(request, force=True)


def download(
    blocks: Iterable[bytes], name: str, content_type: str, headers: Mapping[str, str] | None = None
) -> StreamingHttpResponse:
    name = " ".join(printable(name).replace("/", "-").split())
    return StreamingHttpResponse(
        blocks,
        content_type=content_type,
        headers={"Content-Disposition": content_disposition_header(True, name), **(headers or {})},
    )


def file_responses(media_types: Iterable[str]) -> dict[tuple[int, str], Any]:
    """For the OpenAPI schema."""
    return {
        **{(200, media_type): OpenApiTypes.BINARY for media_type in media_types},
        **{
            (status, "application/json"): shape
            for status, shape in (FINDING_ERRORS | STALE).items()
        },
    }

"""Charts that a page draws on request, for itself or as a figure to download."""

from collections.abc import Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.http import content_disposition_header

from narrdb.books.figures import Drawing, specification
from narrdb.charts import CAPTION, MEDIA_TYPES, STYLES, WIDTHS, Format, as_image, for_page
from narrdb.charts.pages import script_version


def drawn(request: HttpRequest, stem: str, drawings: Mapping[str, Drawing]) -> HttpResponse:
    """The answer to `?figure=NAME&image=EXTENSION&width=WIDTH&style=STYLE`."""
    name, extension = request.GET.get("figure", ""), request.GET.get("image")
    if name not in drawings or extension not in (None, *MEDIA_TYPES):
        raise Http404("This page has no such figure.")
    whole = specification(drawings[name])
    if extension is None:
        return JsonResponse(for_page(whole))
    disposition = content_disposition_header(True, f"{stem}-{name}.{extension}") or ""
    headers = {"Content-Disposition": disposition, "Content-Type": MEDIA_TYPES[extension]}
    return HttpResponse(as_image(whole, extension, Format.of(request.GET)), headers=headers)


def drawing_context() -> dict[str, Any]:
    return {
        "images": {one: "Caption" if one == CAPTION else one.upper() for one in MEDIA_TYPES},
        "print_formats": [Format(width, style) for style in STYLES for width in WIDTHS],
        "script_version": script_version(),
    }

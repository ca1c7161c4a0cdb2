"""Charts that a page draws on request, for itself or as a figure to download."""

from collections.abc import Callable, Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.http import content_disposition_header

from narrdb.charts import IMAGES, as_image, for_page
from narrdb.pages.charts import script_version
from narrdb.studies.findings import Findings

# It adds the tables that it needs, and gives an Altair chart of them.
Drawing = Callable[[Findings], Any]


def drawn(request: HttpRequest, stem: str, drawings: Mapping[str, Drawing]) -> HttpResponse:
    """The answer to `?figure=NAME&image=EXTENSION`."""
    name, extension = request.GET.get("figure", ""), request.GET.get("image")
    if name not in drawings or extension not in (None, *IMAGES):
        raise Http404("This page has no such figure.")
    chart = drawings[name](findings := Findings())
    # The tests validate the charts; doing so on each request would be most of its time.
    whole = chart.to_dict(validate=False) | {"datasets": {t.name: t.rows for t in findings.tables}}
    if extension is None:
        return JsonResponse(for_page(whole))
    disposition = content_disposition_header(True, f"{stem}-{name}.{extension}") or ""
    headers = {"Content-Disposition": disposition, "Content-Type": IMAGES[extension]}
    return HttpResponse(as_image(whole, extension), headers=headers)


def drawing_context() -> dict[str, Any]:
    return {"images": IMAGES, "script_version": script_version()}

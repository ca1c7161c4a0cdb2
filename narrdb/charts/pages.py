"""A book's arc as a chart, and the script that draws every chart in a browser."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from statistics import fmean
from typing import TYPE_CHECKING

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page

from annotations.models import Axis
from narrdb.charts import AMBER, BLUE, INK, vega_lite_version

if TYPE_CHECKING:
    import altair as alt

_YEAR = 365 * 24 * 60 * 60


def arc_chart(
    axis: Axis, curve: Sequence[float], places: Sequence[dict[str, str]]
) -> "alt.LayerChart":
    """A book's course along an axis, shaded about its mean; each point has a chapter and a link."""
    import altair as alt

    from narrdb.studies.figures import cursor

    mean = fmean(curve)
    last = max(len(curve) - 1, 1)
    points = [
        {"time": index / last, "score": score, **place}
        for index, (score, place) in enumerate(zip(curve, places, strict=True))
    ]
    time = alt.X("time:Q", title="Narrative time", axis=alt.Axis(format="%", values=[0, 0.5, 1]))
    # The padding, in pixels, keeps the curve clear of the poles' names.
    scale = alt.Scale(zero=False, nice=False, padding=20)
    course = alt.Chart().encode(x=time)

    def height(field: str) -> alt.Y:
        return alt.Y(f"{field}:Q", title=None, scale=scale, axis=alt.Axis(tickCount=3))

    def shade(side: str, colour: str) -> alt.Chart:
        return (
            course.transform_calculate(mean=str(mean), **{side: f"{side}(datum.score, {mean})"})
            .mark_area(color=colour, opacity=0.45)
            .encode(y=height(side), y2="mean:Q")
        )

    def pole(name: str, y: int | str, offset: int) -> alt.Chart:
        return (
            alt.Chart({"values": [{"pole": name}]})
            .mark_text(align="left", x=6, y=y, dy=offset, color=INK, fontWeight=500)
            .encode(text="pole:N")
        )

    has_chapters = any(place["chapter"] for place in places)
    tips = [
        *([alt.Tooltip("chapter:N", title="Chapter")] if has_chapters else []),
        alt.Tooltip("time:Q", title="Narrative time", format=".0%"),
        alt.Tooltip("score:Q", title="Score", format="+.3f"),
    ]
    return alt.layer(
        shade("max", BLUE),
        shade("min", AMBER),
        course.mark_line(color=INK, strokeWidth=1.5).encode(y=height("score")),
        pole(f"↑ {axis.positive_label}", 0, 7),
        pole(f"↓ {axis.negative_label}", "height", -9),
        cursor(course, tips),
        data={"values": points},
    ).properties(width="container", height=120, description=f"The {axis.name} arc")


@cache
def script_version() -> str:
    """Goes in the script's address, so that a browser may keep it until an upgrade."""
    return f"{version('altair')}-{version('vl-convert-python')}"


@gzip_page
@cache_control(public=True, max_age=_YEAR, immutable=True)
def script(request: HttpRequest) -> HttpResponse:
    """Vega, Vega-Lite and Vega-Embed in one file, so that no page needs a CDN."""
    return HttpResponse(_bundle(), content_type="text/javascript; charset=utf-8")


@cache
def _bundle() -> str:
    import vl_convert

    # The stub demands a snippet, which the function itself does not.
    return vl_convert.javascript_bundle(vl_version=vega_lite_version())  # type: ignore[call-arg]

"""A book's arc on one axis, as the interactive chart of its page."""

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from annotations.models import Axis
from narrdb.charts.style import AMBER, BLUE, INK

if TYPE_CHECKING:
    import altair as alt


def arc_chart(
    axis: Axis, curve: Sequence[float], places: Sequence[dict[str, str]]
) -> "alt.LayerChart":
    """Return the arc, shaded about its mean. `places` gives each point its chapter and link."""
    import altair as alt

    from narrdb.charts.layers import cursor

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

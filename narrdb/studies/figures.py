"""The charts that studies share. Each reads one table, and takes the names of its columns."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import altair as alt

from analysis.trees import Line
from narrdb.charts import AMBER, BLUE, COLOURS, GREY, INK
from narrdb.studies.findings import Sheet

NARRATIVE_TIME = "Narrative time"
_WIDTH = 960  # pixels, of a row of panels: a page's column, or a slide
_MOST_ACROSS = 4
_ROW = 20  # pixels for each category along a vertical axis
_CELL = 24  # pixels, for a row that has a figure written in it
_NAME = 90  # pixels, for a word beside its bar
_LETTERS_ACROSS = 60  # of labels that fit side by side under a panel
_MOST_LABELS = 40  # beside points
# Vega cannot parse an order that names a property of every JavaScript object, so these go last.
_UNSORTABLE = re.compile(
    r"constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
    r"|__\w+__"
)


def heading(column: str) -> str:
    return column.replace("_", " ").capitalize()


def in_panels(
    sheet: Sheet,
    layers: Sequence[Any],
    panel: str = "",
    *,
    height: Any = 160,
    across: int = _MOST_ACROSS,
    own_scales: str = "",
    margin: int = 60,
) -> Any:
    """One panel for each value of that column. `own_scales` is x, y, xy or empty."""
    names = sheet.distinct(panel) if panel else []
    across = max(1, min(across, len(names)))
    width = min(640, (_WIDTH - margin) // across - 50)
    whole = alt.layer(*layers, data=alt.NamedData(sheet.name))
    if not names:
        return whole.properties(width=width, height=height)
    facet = alt.Facet(f"{panel}:N", sort=_in_order(names), title=None)
    panels = whole.properties(width=width, height=height).facet(facet, columns=across, spacing=18)
    if len(names) % across:
        # A shared axis is drawn under every column, even where the last row has no panel.
        panels = panels.resolve_axis(x="independent")
    return panels.resolve_scale(**dict.fromkeys(own_scales, "independent"))


def colours(sheet: Sheet, column: str, *, is_ordered: bool = False) -> Any:
    if not column:
        return alt.Undefined
    names = sheet.distinct(column)
    scale = alt.Scale(domain=names)
    # Two shades of one colour are hard to tell apart where their bands overlap.
    is_ordered = is_ordered and len(names) > 2
    if is_ordered:
        scale = alt.Scale(domain=names, scheme=alt.SchemeParams("viridis", extent=[0.15, 0.95]))
    elif len(names) > len(COLOURS):
        scale = alt.Scale(domain=names, scheme="tableau20")
    across = max(2, 100 // max(8, *(len(str(name)) + 4 for name in names)))
    legend = alt.Legend(orient="bottom", title=None, columns=across)
    return alt.Color(f"{column}:{'O' if is_ordered else 'N'}", scale=scale, legend=legend)


def amount(channel: Any, column: str, title: str | None = "", *, zero: bool = False) -> Any:
    title = heading(column) if title == "" else title
    return channel(
        f"{column}:Q", title=title, scale=alt.Scale(zero=zero), axis=alt.Axis(tickCount=4)
    )


def category(channel: Any, sheet: Sheet, column: str, title: str | None = None) -> Any:
    axis = alt.Axis(labelLimit=220, ticks=False, labelPadding=6)
    return channel(f"{column}:N", sort=_in_order(sheet.distinct(column)), title=title, axis=axis)


def time(title: str = NARRATIVE_TIME) -> Any:
    axis = alt.Axis(format="%", values=[0, 0.5, 1])
    return alt.X("time:Q", title=title, axis=axis)


def tips(sheet: Sheet) -> list[Any]:
    return [alt.Tooltip(f"{name}:N", title=heading(name)) for name in sheet.types]


def lines(
    sheet: Sheet,
    value: str,
    *,
    title: str = "",
    colour: str = "",
    band: tuple[str, str] | None = None,
    is_ordered: bool = False,
    along: str = NARRATIVE_TIME,
    **layout: Any,
) -> Any:
    """Curves over the column `time`."""
    base = alt.Chart().encode(x=time(along), color=colours(sheet, colour, is_ordered=is_ordered))
    layers = [base.mark_line(strokeWidth=1.8).encode(y=amount(alt.Y, value, title))]
    if band:
        many = bool(colour) and len(sheet.distinct(colour)) > 4
        area = base.mark_area(opacity=0.06 if many else 0.2)
        layers.insert(0, area.encode(y=amount(alt.Y, band[0], title), y2=f"{band[1]}:Q"))
    return in_panels(sheet, layers, **{"own_scales": "y", **layout})


def against_band(sheet: Sheet, value: str, band: Sequence[str], title: str, **layout: Any) -> Any:
    """A curve over a grey band, which is a low, a middle and a high."""
    low, middle, high = band
    base = alt.Chart().encode(x=time())
    layers = [
        base.mark_area(color=GREY, opacity=0.3).encode(y=amount(alt.Y, low, title), y2=f"{high}:Q"),
        base.mark_line(color=GREY, strokeDash=[4, 3]).encode(y=amount(alt.Y, middle, title)),
        base.mark_line(strokeWidth=2).encode(y=amount(alt.Y, value, title)),
    ]
    return in_panels(sheet, layers, own_scales="y", **layout)


def dots(
    sheet: Sheet,
    value: str,
    row: str,
    *,
    title: str = "",
    colour: str = "",
    interval: tuple[str, str] | None = None,
    **layout: Any,
) -> Any:
    base = alt.Chart().encode(y=category(alt.Y, sheet, row), color=colours(sheet, colour))
    points = base.mark_point(filled=True, size=55, opacity=0.9)
    layers = [points.encode(x=amount(alt.X, value, title), tooltip=tips(sheet))]
    if interval:
        ends = {"x": amount(alt.X, interval[0], title), "x2": f"{interval[1]}:Q"}
        layers.insert(0, base.mark_rule(opacity=0.5).encode(**ends))
    return _by_row(sheet, layers, row, {"own_scales": "x", **layout})


def bars(
    sheet: Sheet,
    value: str,
    row: str,
    *,
    title: str = "",
    colour: str = "",
    label: str = "",
    **layout: Any,
) -> Any:
    bar = alt.Chart().mark_bar(cornerRadiusEnd=2, height={"band": 0.75})
    channels = {"x": _length(value, title), "y": category(alt.Y, sheet, row)}
    bar = bar.encode(**channels, color=colours(sheet, colour), tooltip=tips(sheet))
    text = alt.Chart().mark_text(align="left", dx=4, dy=2)
    labels = [text.encode(**channels, text=f"{label}:N")] if label else []
    return _by_row(sheet, [bar, *labels], row, layout)


def shares(sheet: Sheet, value: str, row: str, *, mark: str, colour: str = "") -> Any:
    """Bars from 0 to 100%, across a line that the first row's `mark` places."""
    x = _share(value, heading(value))
    base = alt.Chart().encode(x=x, y=category(alt.Y, sheet, row))
    bar = base.mark_bar(cornerRadiusEnd=2, height={"band": 0.75})
    line = alt.Chart().transform_aggregate(at=f"max({mark})").encode(x=_share("at", heading(value)))
    layers = [
        bar.encode(color=colours(sheet, colour), tooltip=tips(sheet)),
        line.mark_rule(strokeDash=[4, 3]),
        line.mark_text(baseline="bottom", dy=-3).encode(y=alt.value(0), text=alt.value(mark)),
        base.mark_text(align="left", dx=4).encode(text=alt.Text(f"{value}:Q", format=".0%")),
    ]
    return _by_row(sheet, layers, row, {"height": alt.Step(_CELL)})


def ranking(
    sheet: Sheet, value: str, name: str, colour: str, order: Sequence[str], *, panel: str
) -> Any:
    """Each panel's own rows, by the column `rank`, since a name may come twice in two colours."""
    base = alt.Chart().encode(y=alt.Y("rank:O", axis=None))
    shades = colours(Sheet("", "", [{colour: one} for one in order]), colour)
    bar = base.mark_bar(cornerRadiusEnd=2, height={"band": 0.75})
    text = base.mark_text(align="right", dx=-5, limit=_NAME)
    layers = [
        bar.encode(x=_length(value), color=shades, tooltip=tips(sheet)),
        text.encode(x=alt.value(0), text=f"{name}:N"),
    ]
    margin = _NAME * min(_MOST_ACROSS, len(sheet.distinct(panel))) // 2
    return in_panels(sheet, layers, panel, height=alt.Step(_ROW - 3), margin=margin)


def heatmap(
    sheet: Sheet,
    value: str,
    row: str,
    column: str,
    *,
    label: str,
    titles: tuple[str | None, str | None] = (None, None),
    most: float | None = None,
    has_value: bool = False,
    **layout: Any,
) -> Any:
    """Cells shaded by opacity, so that their labels can be read on a light page or a dark one."""
    names = sheet.distinct(column)
    is_crowded = len(names) * max(len(str(name)) for name in names) > _LETTERS_ACROSS
    axis = alt.Axis(labelAngle=-40 if is_crowded else 0, labelLimit=140, ticks=False)
    x = alt.X(f"{column}:N", sort=_in_order(names), title=titles[0], axis=axis)
    base = alt.Chart().encode(x=x, y=category(alt.Y, sheet, row, titles[1]))
    most = most or max(0, *sheet.distinct(value)) or 1
    scale = alt.Scale(domain=[0, most], range=[0.04, 0.8], clamp=True)
    shade = alt.Opacity(f"{value}:Q", scale=scale, legend=None)
    text = f"format(datum.{value}, '.3f') + datum.{label}" if has_value else f"datum.{label}"
    layers = [
        base.mark_rect(color=BLUE).encode(opacity=shade, tooltip=tips(sheet)),
        base.transform_calculate(text=text).mark_text(fontSize=12).encode(text="text:N"),
    ]
    step = min(2 * _CELL, max(_ROW, 240 // len(sheet.distinct(row))))
    return _by_row(sheet, layers, row, {"height": alt.Step(step), **layout})


def against_null(sheet: Sheet, draw: str, observed: str, title: str, **layout: Any) -> Any:
    """A histogram of shares, and a line where the observed one lies."""
    bins = alt.Bin(extent=[0, 1], step=0.025)
    x = _share(draw, title, bin=bins)
    y = alt.Y("count():Q", title="Shuffles", axis=alt.Axis(tickMinStep=1, tickCount=4))
    line = alt.Chart().transform_aggregate(at=f"max({observed})")
    layers = [
        alt.Chart().mark_bar(color=GREY).encode(x=x, y=y),
        line.mark_rule(color=AMBER, strokeWidth=3).encode(x=_share("at", title)),
    ]
    return in_panels(sheet, layers, **layout)


def boxes(sheet: Sheet, value: str, row: str, *, title: str = "", **layout: Any) -> Any:
    box = alt.Chart().mark_boxplot(size=13, median={"color": INK}, outliers={"size": 12})
    box = box.encode(x=amount(alt.X, value, title), y=category(alt.Y, sheet, row))
    return _by_row(sheet, [box], row, {"own_scales": "x", **layout})


def histogram(sheet: Sheet, value: str, *, title: str = "", colour: str = "", **layout: Any) -> Any:
    bar = alt.Chart().mark_bar(opacity=0.6 if colour else 0.9)
    channels = {
        "x": alt.X(f"{value}:Q", bin=alt.Bin(maxbins=20), title=title or heading(value)),
        "y": alt.Y("count():Q", stack=None, title="Count", axis=alt.Axis(tickMinStep=1)),
    }
    return in_panels(sheet, [bar.encode(**channels, color=colours(sheet, colour))], **layout)


def scatter(
    sheet: Sheet,
    x: str,
    y: str,
    *,
    titles: tuple[str, str] = ("", ""),
    colour: str = "",
    label: str = "",
    is_ordered: bool = False,
    **layout: Any,
) -> Any:
    base = alt.Chart().encode(x=amount(alt.X, x, titles[0]), y=amount(alt.Y, y, titles[1]))
    points = base.mark_point(filled=True, size=50 if len(sheet.rows) < 500 else 14, opacity=0.8)
    shade = colours(sheet, colour, is_ordered=is_ordered)
    layers = [points.encode(color=shade, tooltip=tips(sheet))]
    if label and len(sheet.distinct(label)) <= _MOST_LABELS:
        text = base.mark_text(align="left", dx=6, fontSize=9, limit=100, opacity=0.75)
        layers.append(text.encode(text=f"{label}:N"))
    return in_panels(sheet, layers, **{"height": 340, "own_scales": "xy", **layout})


def steps(sheet: Sheet, x: str, y: str, *, colour: str = "", **layout: Any) -> Any:
    """A distribution that is binned already."""
    line = alt.Chart().mark_line(interpolate="step", strokeWidth=1.8)
    channels = {"x": amount(alt.X, x), "y": amount(alt.Y, y, zero=True)}
    return in_panels(sheet, [line.encode(**channels, color=colours(sheet, colour))], **layout)


def sheaves(sheet: Sheet, member: str, title: str, **layout: Any) -> Any:
    """Faint curves of `value`, under the bold one whose `member` is empty."""
    base = alt.Chart().encode(x=time(), y=amount(alt.Y, "value", title))
    faint = base.mark_line(color=GREY, opacity=0.35, strokeWidth=1).encode(detail=f"{member}:N")
    bold = base.mark_line(strokeWidth=2.5)
    layers = [faint.transform_filter(f"datum.{member}"), bold.transform_filter(f"!datum.{member}")]
    return in_panels(sheet, layers, **layout)


def tree_rows(
    names: Sequence[str], groups: Sequence[str], joins: Iterable[Line]
) -> list[dict[str, Any]]:
    """For `dendrogram`: a row for each leaf, and one for each line."""
    ends = ("place", "height", "to_place", "to_height")
    leaves = (
        (name, group, (place, 0, place, 0))
        for place, (name, group) in enumerate(zip(names, groups, strict=True))
    )
    return [
        {"name": name, "group": group} | dict(zip(ends, map(float, line), strict=True))
        for name, group, line in (*leaves, *((None, None, line) for line in joins))
    ]


def dendrogram(sheet: Sheet, title: str = "Distance") -> Any:
    leaves = Sheet(sheet.name, "", [row for row in sheet.rows if row["name"] is not None])
    scale = alt.Scale(domain=[len(leaves.rows) - 0.5, -0.5], nice=False, zero=False)
    base = alt.Chart().encode(
        x=amount(alt.X, "height", title, zero=True), y=alt.Y("place:Q", axis=None, scale=scale)
    )
    named = base.transform_filter("datum.name !== null")
    groups = Sheet(
        sheet.name, "", sorted(leaves.rows, key=lambda row: (len(row["group"]), row["group"]))
    )
    layers = [
        base.mark_rule(opacity=0.55).encode(x2="to_height:Q", y2="to_place:Q"),
        named.mark_point(filled=True, size=50, opacity=1).encode(color=colours(groups, "group")),
        named.mark_text(align="right", dx=-8, limit=240).encode(text="name:N"),
    ]
    return in_panels(sheet, layers, height=15 * len(leaves.rows))


def _in_order(names: Sequence[Any]) -> list[Any]:
    return [name for name in names if not _UNSORTABLE.fullmatch(str(name))]


def _length(column: str, title: str = "") -> Any:
    """Of bars. They are not stacked, which Vega cannot do for a row named "constructor"."""
    return amount(partial(alt.X, stack=None), column, title, zero=True)


def _share(column: str, title: str, **options: Any) -> Any:
    axis = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1])
    return alt.X(f"{column}:Q", title=title, scale=alt.Scale(domain=[0, 1]), axis=axis, **options)


def _by_row(sheet: Sheet, layers: list[Any], row: str, layout: dict[str, Any]) -> Any:
    margin = min(220, 6 * max(len(str(name)) for name in sheet.distinct(row)))
    return in_panels(sheet, layers, **{"height": alt.Step(_ROW), "margin": margin, **layout})

"""The charts that studies share. Each reads one table, and takes the names of its columns.

These arguments mean the same in every function that takes them:

- `poles` names the ends of the scale: a (low, high) pair, or a mapping from each panel's name to
  its pair, which `poles_of(axes)` makes.
- `n` adds each group's size to its label: a column's name, or a mapping from the group's name to
  a number (shown as "n = 12") or a phrase (such as "12 books, 5 authors").
- `band` and `interval` are the columns of a low and a high end, which may be empty. `band_label`
  and `interval_label` name them in the legend, where any is drawn.
- `reference` is a value at which to draw a line, such as 0.
- `chance` is the column of each row's chance level, or the two columns of its range.
- `panel`, `across`, `height` and `own_scales` go to `in_panels`. Panels share their scales unless
  `own_scales` says otherwise, and then the figure says that they differ.

For example:

    lines(sheet, "mean", colour="group", n="books", band=("low", "high"),
          band_label="95% simultaneous band", panel="axis", poles=poles_of(axes))
    dots(sheet, "difference", "pair", interval=("low", "high"), reference=0, panel="axis")
    bars(sheet, "accuracy", "model", interval=("low", "high"), chance="chance")
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import altair as alt

from annotations.models import Axis, Book
from narrdb.charts import AMBER, BLUE, COLOURS, GREY, INK
from narrdb.charts.dendrogram import Line
from narrdb.studies.findings import Sheet

Poles = tuple[str, str] | Mapping[str, tuple[str, str]] | None
Sizes = str | Mapping[Any, int | str]
Ends = tuple[str, str] | None

NARRATIVE_TIME = "Narrative time"
CORRECTED = "Corrected 95% interval"
INTERVAL = "95% interval"
_WIDTH = 960  # pixels, of a row of panels: a page's column, or a slide
_MOST_ACROSS = 4
_ROW = 20  # pixels for each category along a vertical axis
_CELL = 24  # pixels, for a row that has a figure written in it
_NAME = 90  # pixels, for a word beside its bar
_LETTERS_ACROSS = 60  # of labels that fit side by side under a panel
_MOST_LABELS = 40  # beside points
_POLE = 16  # pixels that keep a curve clear of a pole's name
_SPILL = 24  # pixels by which a pole's name may pass the side of a narrow panel
_LETTER = 5.6  # pixels, in a pole's name
_DASH = [4, 3]
# How `key` draws each kind of entry: a shape, its fill, its stroke, the stroke's width and dashes.
_LINE, _TICK, _PATCH = "M-1,0H1", "M0,-.6V.6", "M-1,-.6H1V.6H-1Z"
_RING = "M-.45,0A.45,.45 0 1 0 .45,0A.45,.45 0 1 0 -.45,0Z"
_SYMBOLS = {
    "band": (_PATCH, "#8a93a055", "transparent", 1, []),
    "box": (_PATCH, BLUE, "transparent", 1, []),
    "bar": (_PATCH, GREY, "transparent", 1, []),
    "line": (_LINE, "transparent", BLUE, 2, []),
    "faint": (_LINE, "transparent", GREY, 0.7, []),
    "dashed": (_LINE, "transparent", GREY, 1.5, _DASH),
    "interval": (_LINE, "transparent", INK, 1, []),
    "tick": (_TICK, "transparent", INK, 1.5, []),
    "marker": (_TICK, "transparent", AMBER, 3, []),
    "hollow": (_RING, "transparent", INK, 1.5, []),
}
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


def titles_of(books: Iterable[Book]) -> dict[str, str]:
    """A label for each book, by its slug: its main title, unless another of them has that too."""
    main = {book.slug: re.split(r"[:;] ", book.title)[0] for book in books}
    counts = Counter(main.values())
    return {slug: one if counts[one] == 1 else f"{one} ({slug})" for slug, one in main.items()}


def poles_of(axes: Iterable[Axis]) -> dict[str, tuple[str, str]]:
    """Each axis's low and high pole, by its name, for the argument `poles`."""
    return {axis.name: (axis.negative_label, axis.positive_label) for axis in axes}


def key(**labels: str) -> list[Any]:
    """Layers that add a legend for what is not a group, as in `key(band="95% band")`.

    The keywords are those of `_SYMBOLS`, and one with an empty label is left out.
    """
    entries = {label: _SYMBOLS[kind] for kind, label in labels.items() if label}
    if not entries:
        return []
    shapes, fills, strokes, widths, dashes = zip(*entries.values(), strict=True)
    shape, fill, stroke, dash = (
        alt.ExprRef(f"{json.dumps(each)}[datum.index]") for each in (shapes, fills, strokes, dashes)
    )
    symbols: dict[str, Any] = {"symbolType": shape, "symbolDash": dash, "symbolSize": 220}
    # A chart has one legend for each channel, so this takes a channel that no mark uses.
    channel = alt.StrokeWidth(
        "key:O",
        scale=alt.Scale(type="ordinal", domain=list(entries), range=list(widths)),
        legend=alt.Legend(orient="bottom", title=None, labelLimit=600, **symbols),
    )
    nothing = alt.Chart().transform_filter("false").mark_point(fill=fill, stroke=stroke, opacity=1)
    return [nothing.encode(strokeWidth=channel)]


def colours(sheet: Sheet, column: str, *, is_ordered: bool = False) -> Any:
    if not column:
        return alt.Undefined
    names = [name for name in sheet.distinct(column) if name is not None]
    scale = alt.Scale(domain=names)
    # Two shades of one colour are hard to tell apart where their bands overlap.
    is_ordered = is_ordered and len(names) > 2
    if is_ordered:
        scale = alt.Scale(domain=names, scheme=alt.SchemeParams("viridis", extent=[0.15, 0.95]))
    elif len(names) > len(COLOURS):
        scale = alt.Scale(domain=names, scheme="tableau20")
    across = max(2, 100 // max([8, *(len(str(name)) + 4 for name in names)]))
    legend = alt.Legend(orient="bottom", title=None, columns=across)
    return alt.Color(f"{column}:{'O' if is_ordered else 'N'}", scale=scale, legend=legend)


def amount(
    channel: Any, column: str, title: str | None = "", *, zero: bool = False, padding: int = 0
) -> Any:
    title = heading(column) if title == "" else title
    scale = alt.Scale(zero=zero, nice=False, padding=padding) if padding else alt.Scale(zero=zero)
    return channel(f"{column}:Q", title=title, scale=scale, axis=alt.Axis(tickCount=4))


def category(channel: Any, sheet: Sheet, column: str, title: str | None = None) -> Any:
    axis = alt.Axis(labelLimit=260, ticks=False, labelPadding=6)
    return channel(f"{column}:N", sort=_in_order(sheet.distinct(column)), title=title, axis=axis)


def time(title: str = NARRATIVE_TIME) -> Any:
    axis = alt.Axis(format="%", values=[0, 0.5, 1])
    return alt.X("time:Q", title=title, axis=axis)


def tips(sheet: Sheet) -> list[Any]:
    return [alt.Tooltip(f"{name}:N", title=heading(name)) for name in sheet.types]


def cursor(course: alt.Chart, tips: Sequence[alt.Tooltip]) -> alt.Chart:
    """A line that follows the pointer along `time`."""
    hover = alt.selection_point(
        name="hover", nearest=True, on="pointermove", clear="pointerout", fields=["time"]
    )
    opacity = alt.when(hover, empty=False).then(alt.value(0.5)).otherwise(alt.value(0))
    return course.mark_rule(color=INK).encode(opacity=opacity, tooltip=tips).add_params(hover)


def pole_names(poles: Poles, channel: str, panel: str = "") -> list[Any]:
    """Layers that name the ends of the x or the y scale, in each panel."""
    if not poles:
        return []
    pairs = {"": poles} if isinstance(poles, tuple) else poles
    by = "" if isinstance(poles, tuple) else panel
    if not by and len(pairs) > 1:
        raise ValueError("The poles of several axes need a panel each.")
    places: dict[str, tuple[str, dict[str, Any]]] = {
        "high_pole": ("↑ {1}", {"align": "left", "x": 4, "y": 1, "baseline": "top"}),
        "low_pole": ("↓ {0}", {"align": "left", "x": 4, "y": "height", "baseline": "bottom"}),
    }
    if channel == "x":
        # At the two ends, since names that met in the middle would pass for the sides of zero.
        half = "item.mark.group.width / 2 - 2"
        above = {"y": -3, "baseline": "bottom", "limit": alt.ExprRef(f"{half} + {_SPILL}")}
        left, right = (
            alt.ExprRef(f"{sign}clamp({_LETTER} * length(datum.{name}) - ({half}), 0, {_SPILL})")
            for sign, name in (("-", "low_pole"), ("", "high_pole"))
        )
        places = {
            "low_pole": ("← {0}", above | {"align": "left", "x": 0, "dx": left}),
            "high_pole": ("{1} →", above | {"align": "right", "x": "width", "dx": right}),
        }
    once = alt.Chart().transform_aggregate(rows="count()", groupby=[by] if by else [])
    return [
        _look_up(once, by, name, {one: pattern.format(*pair) for one, pair in pairs.items()})
        .mark_text(fontSize=10, fontStyle="italic", **place)
        .encode(text=f"{name}:N")
        for name, (pattern, place) in places.items()
    ]


def lines(
    sheet: Sheet,
    value: str,
    *,
    title: str = "",
    colour: str = "",
    n: Sizes = "",
    band: Ends = None,
    band_label: str = "95% band",
    member: str = "",
    member_label: str = "Single books",
    poles: Poles = None,
    reference: float | None = None,
    is_ordered: bool = False,
    along: str = NARRATIVE_TIME,
    **layout: Any,
) -> Any:
    """Curves over the column `time`.

    Rows whose `member` column is filled are single curves, drawn faintly over their group's band;
    the group's own rows leave that column empty.
    """
    sized, colour, base = _with_sizes(sheet, colour, n)
    height = partial(amount, alt.Y, title=title or heading(value), padding=_POLE if poles else 0)
    base = base.encode(x=time(along), color=colours(sized, colour, is_ordered=is_ordered))
    groups = base.transform_filter(f"!datum.{member}") if member else base
    band, layers = _if_any(sheet, band), _reference(reference, "y")
    if band:
        many = bool(colour) and len(sized.distinct(colour)) > 4
        area = groups.mark_area(opacity=0.06 if many else 0.2)
        layers.append(area.encode(y=height(band[0]), y2=f"{band[1]}:Q"))
    if member:
        faint = base.transform_filter(f"datum.{member}").mark_line(strokeWidth=0.7, opacity=0.5)
        layers.append(faint.encode(y=height(value), detail=f"{member}:N"))
    layers += [
        groups.mark_line(strokeWidth=2.4 if member else 1.8).encode(y=height(value)),
        *pole_names(poles, "y", layout.get("panel", "")),
        *key(band=band_label if band else "", faint=member and member_label),
    ]
    return in_panels(sheet, layers, **layout)


def against_band(
    sheet: Sheet,
    value: str,
    band: Sequence[str],
    title: str,
    *,
    labels: tuple[str, str, str] = ("Observed", "95% of the null's curves", "The null's median"),
    poles: Poles = None,
    **layout: Any,
) -> Any:
    """A curve over a grey band, which is a low, a middle and a high.

    `labels` name the curve, the band and its middle in the legend.
    """
    low, middle, high = band
    base = alt.Chart().encode(x=time())
    height = partial(amount, alt.Y, title=title, padding=_POLE if poles else 0)
    layers = []
    if has_band := _if_any(sheet, (low, high)):
        layers = [
            base.mark_area(color=GREY, opacity=0.3).encode(y=height(low), y2=f"{high}:Q"),
            base.mark_line(color=GREY, strokeDash=_DASH).encode(y=height(middle)),
        ]
    layers += [
        base.mark_line(strokeWidth=2).encode(y=height(value)),
        *pole_names(poles, "y", layout.get("panel", "")),
        *(key(line=labels[0], band=labels[1], dashed=labels[2]) if has_band else ()),
    ]
    return in_panels(sheet, layers, **layout)


def about_mean(
    sheet: Sheet, value: str, mean: str, *, title: str, poles: Poles = None, **layout: Any
) -> Any:
    """A curve, shaded above and below the column `mean`."""
    height = partial(amount, alt.Y, title=title, padding=_POLE if poles else 0)
    base = alt.Chart().encode(x=time())
    layers = [
        *(
            base.transform_calculate(**{side: f"{side}(datum.{value}, datum.{mean})"})
            .mark_area(color=colour, opacity=1 / 3)
            .encode(y=height(side), y2=f"{mean}:Q")
            for side, colour in (("max", BLUE), ("min", AMBER))
        ),
        base.mark_line(color=GREY, strokeDash=_DASH, strokeWidth=1).encode(y=height(mean)),
        base.mark_line(color=INK, strokeWidth=1.5).encode(y=height(value)),
        *pole_names(poles, "y", layout.get("panel", "")),
        *key(dashed="The book's mean"),
    ]
    return in_panels(sheet, layers, **layout)


def dots(sheet: Sheet, value: str, row: str, **options: Any) -> Any:
    """A point for each row's value. It takes the options of `_estimates`."""
    return _estimates(sheet, value, row, is_bar=False, **options)


def bars(sheet: Sheet, value: str, row: str, **options: Any) -> Any:
    """A bar from zero to each row's value. It takes the options of `_estimates`."""
    return _estimates(sheet, value, row, is_bar=True, **options)


def _estimates(
    sheet: Sheet,
    value: str,
    row: str,
    *,
    is_bar: bool,
    title: str = "",
    colour: str = "",
    label: str = "",
    n: Sizes = "",
    interval: Ends = None,
    interval_label: str = INTERVAL,
    chance: str | Ends = None,
    chance_label: str = "Chance",
    reference: float | None = None,
    poles: Poles = None,
    **layout: Any,
) -> Any:
    """`label` is a column of text to write after each, and `n` goes in the rows' names.

    Where a row has several colours, they are set one under the other. A point that lacks its
    interval is hollow, or it would pass for the most exact.
    """
    panel = layout.get("panel", "")
    is_dodged = bool(colour) and len({(one[row], one.get(panel)) for one in sheet.rows}) < len(
        sheet.rows
    )
    sized, row, base = _with_sizes(sheet, row, n)
    base = base.encode(y=category(alt.Y, sized, row))
    if is_dodged:
        names = sheet.distinct(colour)
        base = base.encode(yOffset=alt.YOffset(f"{colour}:N", scale=alt.Scale(domain=names)))
        layout = {"height": {"step": 6 + 11 * len(names), "for": "position"}, **layout}
    title = title or heading(value)
    x = partial(_length, title=title) if is_bar else partial(amount, alt.X, title=title, padding=8)
    low = interval[0] if interval and not is_bar else ""
    lacks_any = low and any(one[low] is None and one[value] is not None for one in sheet.rows)
    interval = _if_any(sheet, interval)
    span = _if_any(sheet, chance) if isinstance(chance, tuple) else None
    level = chance if isinstance(chance, str) and _if_any(sheet, (chance, chance)) else ""
    shade = colours(sheet, colour)

    layers = _reference(reference, "x")
    if span:
        thickness = 9 if is_dodged else 17
        grey = base.mark_rule(color=GREY, opacity=0.33, strokeWidth=thickness)
        # A range with no width must still be seen.
        edge = base.mark_tick(color=GREY, thickness=1, size=thickness, opacity=1)
        layers += [grey.encode(x=x(span[0]), x2=f"{span[1]}:Q"), edge.encode(x=x(span[1]))]
    if is_bar:
        mark = base.mark_bar(cornerRadiusEnd=2, height={"band": 0.75})
    else:
        mark = base.mark_point(filled=True, size=55, opacity=1)
    layers.append(mark.encode(x=x(value), color=shade, tooltip=tips(sheet)))
    if interval:
        whisker = base.mark_rule().encode(x=x(interval[0]), x2=f"{interval[1]}:Q")
        layers.insert(len(layers) if is_bar else -1, whisker)
    if lacks_any:
        hole = base.mark_point(filled=True, color="white", size=6 if colour else 16, opacity=1)
        layers.append(hole.transform_filter(f"!isValid(datum.{low})").encode(x=x(value)))
    if level:
        tick = base.mark_tick(color=INK, thickness=1.5, size=10 if is_dodged else 18, opacity=1)
        layers.append(tick.encode(x=x(level)))
    if label:
        end = f"max(datum.{value}, datum.{interval[1]} || datum.{value})" if interval else ""
        text = base.transform_calculate(end=end or f"datum.{value}")
        text = text.mark_text(align="left", dx=4 if is_bar or interval else 8, dy=2)
        layers.append(text.encode(x=x("end"), text=f"{label}:N"))
    layers += pole_names(poles, "x", panel)
    layers += key(
        interval=interval_label if interval else "",
        hollow="No interval" if lacks_any else "",
        tick=level and chance_label,
        band=chance_label if span else "",
    )
    return _by_row(sized, layers, row, layout)


def shares(
    sheet: Sheet,
    value: str,
    row: str,
    *,
    mark: str,
    colour: str = "",
    interval: Ends = None,
    interval_label: str = INTERVAL,
) -> Any:
    """Bars from 0 to 100%, across a line that the first row's `mark` places."""
    x = partial(_share, title=heading(value))
    base = alt.Chart().encode(x=x(value), y=category(alt.Y, sheet, row))
    bar = base.mark_bar(cornerRadiusEnd=2, height={"band": 0.75})
    line = alt.Chart().transform_aggregate(at=f"max({mark})").encode(x=x("at"))
    layers = [
        bar.encode(color=colours(sheet, colour), tooltip=tips(sheet)),
        line.mark_rule(strokeDash=_DASH),
        line.mark_text(baseline="bottom", dy=-3).encode(y=alt.value(0), text=alt.value(mark)),
    ]
    if interval := _if_any(sheet, interval):
        layers.append(base.mark_rule().encode(x=x(interval[0]), x2=f"{interval[1]}:Q"))
        layers += key(interval=interval_label)
    end = f"max(datum.{value}, datum.{interval[1] if interval else value})"
    text = base.transform_calculate(end=end).mark_text(align="left", dx=4)
    layers.append(text.encode(x=x("end"), text=alt.Text(f"{value}:Q", format=".0%")))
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
    shading: str = "",
    **layout: Any,
) -> Any:
    """Cells shaded by opacity, so that their labels can be read on a light page or a dark one.

    `shading` titles the legend of the shades.
    """
    names = sheet.distinct(column)
    is_crowded = len(names) * max(len(str(name)) for name in names) > _LETTERS_ACROSS
    axis = alt.Axis(labelAngle=-40 if is_crowded else 0, labelLimit=140, ticks=False)
    x = alt.X(f"{column}:N", sort=_in_order(names), title=titles[0], axis=axis)
    base = alt.Chart().encode(x=x, y=category(alt.Y, sheet, row, titles[1]))
    most = most or max(0, *sheet.distinct(value)) or 1
    scale = alt.Scale(domain=[0, most], range=[0.04, 0.8], clamp=True)
    legend = alt.Legend(
        orient="bottom",
        title=shading or heading(value),
        tickCount=4,
        symbolType="square",
        symbolFillColor=BLUE,
        symbolStrokeWidth=0,
    )
    shade = alt.Opacity(f"{value}:Q", scale=scale, legend=legend)
    text = f"format(datum.{value}, '.3f') + datum.{label}" if has_value else f"datum.{label}"
    layers = [
        base.mark_rect(color=BLUE).encode(opacity=shade, tooltip=tips(sheet)),
        base.transform_calculate(text=text).mark_text(fontSize=12).encode(text="text:N"),
    ]
    step = min(2 * _CELL, max(_ROW, 240 // len(sheet.distinct(row))))
    return _by_row(sheet, layers, row, {"height": alt.Step(step), **layout})


def against_null(
    sheet: Sheet,
    draw: str,
    observed: str,
    title: str,
    *,
    is_share: bool = True,
    draws: str = "Shuffles",
    **layout: Any,
) -> Any:
    """A histogram of a null's `draws`, and a line where the observed value lies."""
    if is_share:
        x, at = _share(draw, title, bin=alt.Bin(extent=[0, 1], step=0.025)), _share("at", title)
    else:
        x = alt.X(f"{draw}:Q", title=title, bin=alt.Bin(maxbins=30), axis=alt.Axis(tickCount=4))
        at = alt.X("at:Q", title=title)
    y = alt.Y("count():Q", title=draws, axis=alt.Axis(tickMinStep=1, tickCount=4))
    line = alt.Chart().transform_aggregate(at=f"max({observed})")
    layers = [
        alt.Chart().mark_bar(color=GREY, binSpacing=0).encode(x=x, y=y),
        line.mark_rule(color=AMBER, strokeWidth=3).encode(x=at),
        *key(bar=draws, marker="Observed"),
    ]
    return in_panels(sheet, layers, **layout)


def boxes(
    sheet: Sheet,
    value: str,
    row: str,
    *,
    title: str = "",
    n: Sizes = "",
    poles: Poles = None,
    reference: float | None = None,
    **layout: Any,
) -> Any:
    """A box plot for each row. Without `n`, a row's name says how many values its box has."""
    panel = layout.get("panel", "")
    if not n:
        counts = Counter((one[row], one.get(panel)) for one in sheet.rows if one[value] is not None)
        n = {
            name: _spread([count for (own, _), count in counts.items() if own == name] or [0])
            for name in sheet.distinct(row)
        }
    sized, row, base = _with_sizes(sheet, row, n)
    box = base.mark_boxplot(size=13, median={"color": INK}, outliers={"size": 12})
    layers = [
        *_reference(reference, "x"),
        box.encode(x=amount(alt.X, value, title), y=category(alt.Y, sized, row)),
        *pole_names(poles, "x", panel),
        *key(tick="Median", box="Middle half", interval="Within 1.5 interquartile ranges"),
    ]
    return _by_row(sized, layers, row, layout)


def histogram(
    sheet: Sheet,
    value: str,
    *,
    title: str = "",
    colour: str = "",
    n: Sizes = "",
    poles: Poles = None,
    reference: float | None = None,
    **layout: Any,
) -> Any:
    sized, colour, base = _with_sizes(sheet, colour, n)
    channels = {
        "x": alt.X(f"{value}:Q", bin=alt.Bin(maxbins=20), title=title or heading(value)),
        "y": alt.Y("count():Q", stack=None, title="Count", axis=alt.Axis(tickMinStep=1)),
    }
    bar = base.mark_bar(opacity=0.6 if colour else 0.9)
    layers = [
        bar.encode(**channels, color=colours(sized, colour)),
        *_reference(reference, "x"),
        *pole_names(poles, "x", layout.get("panel", "")),
    ]
    return in_panels(sheet, layers, **layout)


def scatter(
    sheet: Sheet,
    x: str,
    y: str,
    *,
    titles: tuple[str, str] = ("", ""),
    colour: str = "",
    n: Sizes = "",
    label: str = "",
    size: str = "",
    size_label: str = "",
    is_ordered: bool = False,
    **layout: Any,
) -> Any:
    """`size` is a column for the points' areas. Put a component's variance share in `titles`."""
    sized, colour, base = _with_sizes(sheet, colour, n)
    base = base.encode(
        x=amount(alt.X, x, titles[0], padding=8), y=amount(alt.Y, y, titles[1], padding=16)
    )
    points = base.mark_point(filled=True, size=50 if len(sheet.rows) < 500 else 14, opacity=0.8)
    if size:
        legend = alt.Legend(orient="bottom", title=size_label or heading(size), tickCount=3)
        points = points.encode(size=alt.Size(f"{size}:Q", legend=legend))
    shade = colours(sized, colour, is_ordered=is_ordered)
    layers = [points.encode(color=shade, tooltip=tips(sheet))]
    if label and len(sheet.distinct(label)) <= _MOST_LABELS:
        text = base.mark_text(align="left", dx=6, fontSize=9, limit=170, opacity=0.75)
        layers.append(text.encode(text=f"{label}:N"))
    return in_panels(sheet, layers, **{"height": 340, **layout})


def steps(
    sheet: Sheet,
    x: str,
    y: str,
    *,
    titles: tuple[str, str] = ("", ""),
    colour: str = "",
    n: Sizes = "",
    reference: float | None = None,
    **layout: Any,
) -> Any:
    """A distribution that is binned already."""
    sized, colour, base = _with_sizes(sheet, colour, n)
    line = base.mark_line(interpolate="step", strokeWidth=1.8).encode(
        x=amount(alt.X, x, titles[0]),
        y=amount(alt.Y, y, titles[1], zero=True),
        color=colours(sized, colour),
    )
    return in_panels(sheet, [*_reference(reference, "x"), line], **layout)


def sheaves(
    sheet: Sheet,
    member: str,
    title: str,
    *,
    labels: tuple[str, str] = ("Mean", "Single books"),
    poles: Poles = None,
    **layout: Any,
) -> Any:
    """Faint curves of `value`, under the bold one whose `member` is empty."""
    y = amount(alt.Y, "value", title, padding=_POLE if poles else 0)
    base = alt.Chart().encode(x=time(), y=y)
    faint = base.mark_line(color=GREY, opacity=0.35, strokeWidth=1).encode(detail=f"{member}:N")
    layers = [
        faint.transform_filter(f"datum.{member}"),
        base.mark_line(strokeWidth=2.5).transform_filter(f"!datum.{member}"),
        *pole_names(poles, "y", layout.get("panel", "")),
        *key(line=labels[0], faint=labels[1]),
    ]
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


def _with_sizes(sheet: Sheet, column: str, n: Sizes) -> tuple[Sheet, str, Any]:
    """The sheet with a column of names and sizes, that column, and a chart that looks it up."""
    if not (column and n):
        return sheet, column, alt.Chart()
    labels = {}
    for name in sheet.distinct(column):
        if isinstance(n, str):
            own = [row[n] for row in sheet.rows if row[column] == name and row[n] is not None]
            size: int | str = _spread(own) if own else ""
        else:
            size = n.get(name, "")
        phrase = size if isinstance(size, str) else _spread([size])
        labels[name] = f"{name} ({phrase})" if phrase else name
    sized = f"{column}_and_n"
    rows = [row | {sized: labels[row[column]]} for row in sheet.rows]
    return Sheet(sheet.name, "", rows), sized, _look_up(alt.Chart(), column, sized, labels)


def _look_up(chart: Any, column: str, new: str, texts: Mapping[Any, str]) -> Any:
    """The chart with a `new` column: the text for each value of `column`, or else the first.

    Vega-Lite's own lookup fails inside panels, and users' text must stay out of expressions.
    """
    table = alt.param(name=f"{new}_texts", value=[list(texts), list(texts.values())])
    place = f"indexof({table.name}[0], datum.{column})" if column else "0"
    return chart.add_params(table).transform_calculate(**{new: f"{table.name}[1][{place}] || ''"})


def _spread(counts: Sequence[int]) -> str:
    low, high = min(counts), max(counts)
    return f"n = {low:,}" if low == high else f"n = {low:,}–{high:,}"


def _if_any(sheet: Sheet, ends: Ends) -> Ends:
    """The columns, unless no row has both."""
    has_any = ends and any(all(row[end] is not None for end in ends) for row in sheet.rows)
    return ends if has_any else None


def _reference(value: float | None, channel: str) -> list[Any]:
    if value is None:
        return []
    line = alt.Chart().transform_aggregate(rows="count()").mark_rule(color=GREY)
    return [line.encode(**{channel: alt.datum(value)})]


def _length(column: str, title: str = "") -> Any:
    """Of bars. They are not stacked, which Vega cannot do for a row named "constructor"."""
    return amount(partial(alt.X, stack=None), column, title, zero=True)


def _share(column: str, title: str, **options: Any) -> Any:
    axis = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1])
    return alt.X(f"{column}:Q", title=title, scale=alt.Scale(domain=[0, 1]), axis=axis, **options)


def _by_row(sheet: Sheet, layers: list[Any], row: str, layout: dict[str, Any]) -> Any:
    margin = min(220, 6 * max(len(str(name)) for name in sheet.distinct(row)))
    return in_panels(sheet, layers, **{"height": alt.Step(_ROW), "margin": margin, **layout})

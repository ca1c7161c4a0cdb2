"""The house style. It is applied to finished Vega-Lite, so it holds for stored studies too."""

import json
from collections.abc import Iterator
from typing import Any

Specification = dict[str, Any]  # Vega-Lite

# These stay apart for colour-blind readers, on light and dark backgrounds.
BLUE, AMBER, GREY = "#3f88c5", "#e09a3e", "#8a93a0"
COLOURS = [
    *(BLUE, AMBER, "#2f9e77", "#c4598b", "#8467c4", "#cf5b3e"),
    *("#58b9d6", "#9aa33a", "#96705b", GREY),
]
# Follows the page's text into dark mode. In a file it is black.
INK = "currentColor"
# Seven of each, so that with ten colours or three greys no pair comes round again soon.
_DASHES = [[1, 0], [6, 3], [1.5, 2], [8, 2, 1.5, 2], [13, 3], [3, 5], [6, 2, 1.5, 2, 1.5, 2]]
_SHAPES = ["circle", "triangle-up", "square", "cross", "diamond", "triangle-down", "triangle-left"]


def for_page(specification: Specification) -> Specification:
    """Return a copy with the house style, for a browser."""
    return styled(specification, background="transparent", font="Inter, sans-serif", padding=2)


def vega_lite_version() -> str:
    import altair as alt

    return ".".join(alt.VEGALITE_VERSION.split(".")[:2])


def styled(specification: Specification, *, faintness: float = 0.75, **page: Any) -> Specification:
    """Return a copy with the house style, in which groups differ by dashes or shapes too."""
    chart = copied(specification)
    for unit in units(chart):
        _mark_groups(unit)
    if note := scale_note(chart):
        chart["title"] = {"text": note, "orient": "bottom", "anchor": "start", "frame": "bounds"}
    text = {"labelColor": INK, "titleColor": INK, "titleFontWeight": "normal", "titleFontSize": 10}
    faint: dict[str, Any] = {f"{part}Color": INK for part in ("domain", "tick")}
    faint |= {"domainOpacity": faintness / 3, "tickOpacity": faintness / 3}
    chart["config"] = {
        **page,
        "view": {"stroke": None},
        "axis": text
        | faint
        | {"grid": False, "labelOpacity": faintness, "titleOpacity": faintness},
        "legend": text
        | {"labelFontSize": 11, "labelLimit": 360, "titleLimit": 360}
        | {"symbolOpacity": 1, "gridAlign": "each"},
        "header": {**text, "labelFontSize": 12, "labelFontWeight": 600, "labelPadding": 4},
        "title": {"color": INK, "fontSize": 10, "fontWeight": "normal", "fontStyle": "italic"},
        "text": {"color": INK},
        "rule": {"color": INK},
        "mark": {"color": BLUE},
        "range": {"category": COLOURS},
    }
    channels = (one for unit in units(chart) for one in unit["encoding"].values())
    if any("legend" in channel for channel in channels):
        # Vega-Lite hands this on to Vega, though its schema does not describe it.
        below = {"direction": "vertical", "margin": 4, "offset": 10}
        chart["config"]["legend"]["layout"] = {"bottom": below}
    return chart


def copied(specification: Specification) -> Specification:
    """Return a copy whose parts may be changed. It shares the tables, which are large."""
    chart = json.loads(json.dumps({**specification, "datasets": {}}, default=float))
    return dict(chart, datasets=specification.get("datasets", {}))


def parts(chart: Specification) -> Iterator[Specification]:
    """Yield the chart, and every panel and layer within it."""
    yield chart
    inner = [one for name in ("layer", "vconcat") for one in chart.get(name, ())]
    for part in [chart["spec"]] if "spec" in chart else inner:
        yield from parts(part)


def units(chart: Specification) -> list[Specification]:
    """Return the layers that have marks, each with `mark` and `encoding` as dictionaries."""
    found = [part for part in parts(chart) if "mark" in part]
    for unit in found:
        unit.setdefault("encoding", {})
        if isinstance(unit["mark"], str):
            unit["mark"] = {"type": unit["mark"]}
    return found


def groups(unit: Specification) -> Specification:
    """Return the layer's colour channel if that tells groups apart, or else an empty one."""
    colour = unit["encoding"].get("color", {})
    return colour if colour.get("type") in ("nominal", "ordinal") and "field" in colour else {}


def distinct(chart: Specification, column: str) -> list[Any]:
    """Return the values of a column, in whichever of the chart's tables have it."""
    rows = (row for table in chart.get("datasets", {}).values() for row in table)
    return list(dict.fromkeys(row[column] for row in rows if column in row))


def count_panels(chart: Specification) -> int:
    return max(1, len(distinct(chart, chart["facet"]["field"]))) if "facet" in chart else 1


def scale_note(chart: Specification) -> str:
    """Return the sentence that a figure needs if its panels do not share their scales."""
    own = chart.get("resolve", {}).get("scale", {})
    names = {"x": "horizontal", "y": "vertical"}
    which = [name for channel, name in names.items() if own.get(channel) == "independent"]
    if not which or count_panels(chart) == 1:
        return ""
    return f"Each panel has its own {'scales' if len(which) > 1 else f'{which[0]} scale'}."


def _mark_groups(unit: Specification) -> None:
    mark, encoding, colour = unit["mark"], unit["encoding"], groups(unit)
    ways: dict[str, tuple[str, list[Any]]] = {
        "line": ("strokeDash", _DASHES),
        "point": ("shape", _SHAPES),
    }
    if not colour or mark["type"] not in ways:
        return
    channel, choices = ways[mark["type"]]
    if channel in encoding or channel in mark:
        return
    if mark["type"] == "line" and colour.get("legend"):
        colour["legend"] |= {"symbolType": "stroke", "symbolSize": 600, "symbolStrokeWidth": 1.8}
    scale = {key: value for key, value in colour.get("scale", {}).items() if key == "domain"}
    encoding[channel] = colour | {"type": "nominal", "scale": scale | {"range": choices}}

"""How every chart looks, on a page and as a file.

Altair is slow to import, so each function that needs it imports it.
Give Altair's channels their options as arguments: chained setters, as in `alt.Y(...).axis(...)`,
share state between threads, and mix up the charts of concurrent requests.
"""

from collections.abc import Callable
from typing import Any

from analysis.errors import UserError
from narrdb.renderer import Renderer, RenderingError
from narrdb.tables.output import printable

Specification = dict[str, Any]  # Vega-Lite

# These stay apart for colour-blind readers, on light and dark backgrounds.
BLUE, AMBER, GREY = "#3f88c5", "#e09a3e", "#8a93a0"
COLOURS = [
    *(BLUE, AMBER, "#2f9e77", "#c4598b", "#8467c4", "#cf5b3e"),
    *("#58b9d6", "#9aa33a", "#96705b", GREY),
]
# Follows the page's text into dark mode. In a file it is black.
INK = "currentColor"
IMAGES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
_RENDERER = Renderer()


def for_page(specification: Specification) -> Specification:
    return _themed(specification, background="transparent", font="Inter, sans-serif", padding=2)


def as_image(specification: Specification, extension: str) -> bytes:
    """Return the chart as a file of one of the `IMAGES` types, or raise `UserError`."""
    themed = _themed(specification, background="white", font="sans-serif", padding=12)
    try:
        return _RENDERER.render(_without_control_codes(themed), extension, vega_lite_version())
    except RenderingError as error:
        raise UserError(
            f"The figure could not be drawn, because {error}. "
            "Choose less to show, or download its table."
        ) from None


def vega_lite_version() -> str:
    import altair as alt

    return ".".join(alt.VEGALITE_VERSION.split(".")[:2])


def _themed(specification: Specification, **page: Any) -> Specification:
    text = {"labelColor": INK, "titleColor": INK, "titleFontWeight": "normal"}
    faint: dict[str, Any] = {f"{part}Color": INK for part in ("domain", "tick")}
    faint |= {"domainOpacity": 0.25, "tickOpacity": 0.25, "labelOpacity": 0.75}
    config = {
        **page,
        "view": {"stroke": None},
        "axis": {**text, **faint, "grid": False, "titleOpacity": 0.75, "titleFontSize": 10},
        "legend": {**text, "labelFontSize": 11, "labelLimit": 360, "titleLimit": 360}
        | {"symbolOpacity": 1}
        | {"layout": {"bottom": {"direction": "vertical", "margin": 4, "offset": 10}}},
        "header": {**text, "labelFontSize": 12, "labelFontWeight": 600, "labelPadding": 4},
        "text": {"color": INK},
        "rule": {"color": INK},
        "mark": {"color": BLUE},
        "range": {"category": COLOURS},
    }
    return {**specification, "config": config}


def _without_control_codes(specification: Specification) -> Any:
    """XML cannot hold them. Names that differ only by such codes stay distinct values."""
    shown: dict[str, str] = {}
    taken: set[str] = set()

    def distinct(text: str) -> str:
        if text not in shown:
            candidate = printable(text)
            while candidate in taken:
                # Vega trims a label before it draws it.
                candidate += " "
            shown[text] = candidate
            taken.add(candidate)
        return shown[text]

    # First the texts that need no change, which an expression may refer to.
    _map_texts(specification, lambda text: distinct(text) if printable(text) == text else text)
    return _map_texts(specification, distinct)


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    match value:
        case str():
            return change(value)
        case dict():
            return {_map_texts(key, change): _map_texts(one, change) for key, one in value.items()}
        case list() | tuple():
            return [_map_texts(one, change) for one in value]
    return value

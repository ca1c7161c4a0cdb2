"""How every chart looks, on a page and as a file.

Altair and vl-convert are slow to import, so each function imports what it needs.
Give Altair's channels their options as arguments: chained setters, as in `alt.Y(...).axis(...)`,
share state between threads, and mix up the charts of concurrent requests.
"""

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
IMAGES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
_PRINT_SCALE = 3  # about 300 dots an inch at a page's width


def for_page(specification: Specification) -> Specification:
    return _themed(specification, background="transparent", font="Inter, sans-serif", padding=2)


def as_image(specification: Specification, extension: str) -> bytes:
    import vl_convert

    themed = _themed(specification, background="white", font="sans-serif", padding=12)
    svg = vl_convert.vegalite_to_svg(themed, vl_version=vega_lite_version(), allowed_base_urls=[])
    if extension == "svg":
        return svg.encode()
    if extension == "pdf":
        return vl_convert.svg_to_pdf(svg)
    return vl_convert.svg_to_png(svg, scale=_PRINT_SCALE)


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
        "legend": {**text, "labelFontSize": 11, "labelLimit": 260, "symbolOpacity": 1},
        "header": {**text, "labelFontSize": 12, "labelFontWeight": 600, "labelPadding": 4},
        "text": {"color": INK},
        "rule": {"color": INK},
        "mark": {"color": BLUE},
        "range": {"category": COLOURS},
    }
    return {**specification, "config": config}

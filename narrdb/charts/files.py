"""A chart as SVG, PNG or PDF at a column's or a page's width, and its caption as text."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analysis.errors import UserError
from narrdb.charts.layout import fitted
from narrdb.charts.renderer import Renderer, RenderingError
from narrdb.charts.style import (
    COLOURS,
    GREY,
    Specification,
    groups,
    scale_note,
    styled,
    units,
    vega_lite_version,
)
from narrdb.charts.svg import PIXELS_PER_MM, Picture, hatched
from narrdb.console import printable

IMAGES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
CAPTION = "txt"
MEDIA_TYPES = IMAGES | {CAPTION: "text/plain; charset=utf-8"}
WIDTHS = {"page": 170, "column": 85}  # millimetres
STYLES = ("colour", "greyscale")
# These have the same metrics, so an SVG keeps its layout on another machine.
_FONTS = "Liberation Sans, Arial, Helvetica, sans-serif"
_GREY_STROKES, _GREY_FILLS = ["#000000", "#777777", "#444444"], ["#999999", "#dddddd", "#555555"]
_RENDERER = Renderer()


@dataclass(frozen=True)
class PrintFormat:
    width: str = "page"
    style: str = "colour"

    def __post_init__(self) -> None:
        for name, choices in (("width", WIDTHS), ("style", STYLES)):
            if getattr(self, name) not in choices:
                raise UserError(f"A figure's {name} is {' or '.join(choices)}.")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "PrintFormat":
        """Read `width` and `style` from a request's parameters or a command's options."""
        return cls(given.get("width", cls.width), given.get("style", cls.style))


@dataclass
class Figure:
    """A chart with its tables, laid out once for all its files. Its description is its caption."""

    specification: Specification
    format: PrintFormat = PrintFormat()

    def file(self, extension: str) -> bytes:
        """Return it as one of the `MEDIA_TYPES`, or raise `UserError`."""
        with _explained():
            if extension == CAPTION:
                return f"{self._full_caption()}\n".encode()
            if extension == "svg":
                return self._picture.in_millimetres().encode()
            return _RENDERER.convert(self._picture.in_points(), extension)

    def _full_caption(self) -> str:
        crowded = "Labels that would overlap are left out." if self._picture.labels_left_out else ""
        own = printable(self.specification.get("description", ""))
        sentences = (own, scale_note(self.specification), crowded)
        return " ".join(filter(None, sentences))

    @cached_property
    def _picture(self) -> Picture:
        is_grey, room = self.format.style == "greyscale", WIDTHS[self.format.width] * PIXELS_PER_MM
        chart = _without_control_codes(self.specification)
        chart = styled(chart, faintness=1, background=None, font=_FONTS, padding=2)
        # A chart that can be zoomed clips the labels at its edges.
        chart["params"] = [one for one in chart.get("params", ()) if one.get("bind") != "scales"]
        _paint_groups(chart, is_grey=is_grey)
        svg = fitted(chart, room, lambda one: _RENDERER.draw(one, vega_lite_version()))
        picture = Picture(svg, room)
        if is_grey:
            picture.make_grey()
        return picture


def as_image(
    specification: Specification, extension: str, chosen: PrintFormat | None = None
) -> bytes:
    """Return the chart as one of the `MEDIA_TYPES`, or raise `UserError`."""
    return Figure(specification, chosen or PrintFormat()).file(extension)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except RenderingError as error:
        raise UserError(
            f"The figure could not be drawn, because {error}. "
            "Choose less to show, or download its table."
        ) from None


def _paint_groups(chart: Specification, *, is_grey: bool) -> None:
    """Hatch the groups of bars, and in greyscale give all groups shades that print well."""
    for unit in units(chart):
        is_filled = unit["mark"]["type"] in ("bar", "rect")
        if not (colour := groups(unit)) or not (is_filled or is_grey):
            continue
        scale = colour.setdefault("scale", {})
        scale.pop("scheme", None)
        shades = _GREY_FILLS if is_filled else _GREY_STROKES
        paints = []
        for place, own in enumerate(scale.get("range", COLOURS * 7)):
            paint = shades[place % len(shades)] if is_grey and own != GREY else own
            # A translucent colour is for the rest, which should stay in the background.
            is_faint = len(own) > len("#rrggbb")
            paints.append(own if is_faint else hatched(place, paint) if is_filled else paint)
        scale["range"] = paints
        if is_filled and colour.get("legend"):
            colour["legend"] |= {"symbolType": "square", "symbolSize": 170}
        if is_filled and is_grey and "x2" not in unit["encoding"]:
            unit["mark"] |= {"stroke": "black", "strokeWidth": 0.4}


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

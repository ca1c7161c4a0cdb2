"""What Vega cannot do to a drawing: hatching, greys, labels that keep apart, a physical size."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from narrdb.charts.style import AMBER, BLUE

PIXELS_PER_MM = 4
POINTS_PER_MM = 72 / 25.4
POINT_LABELS = "point label"  # the role of a text that may be moved, or left out
_SVG = "http://www.w3.org/2000/svg"
_DOT = "M2.5,1.7v1.6"
# The lines of a tile of 5 by 5 pixels. The first group's is plain.
_HATCHES = [
    *("", "M-1,6L6,-1M-1,1L1,-1M4,6L6,4", _DOT, "M-1,-1L6,6M4,-1L6,1M-1,4L1,6"),
    *("M0,2.5H5", "M0,0L5,5M0,5L5,0", "M2.5,0V5"),
]
_HATCHED = re.compile(r"url\(#(hatch-(\d+)-([0-9a-f]{6}))\)")
_NUMBER = r"-?[\d.]+(?:e-?\d+)?"
_LETTER, _LINE = 5.3, 9.5  # pixels, of a point's label
# Keeps a node's name readable over edges. Beside small points it would hide some of them.
_HALO = {
    "stroke": "white",
    "stroke-width": "2",
    "stroke-linejoin": "round",
    "paint-order": "stroke",
}
_SHIFTS = (0, -5, 5, -10, 10)

ElementTree.register_namespace("", _SVG)


def size_of(svg: str) -> tuple[float, float]:
    """The width and height in pixels."""
    width, height = re.findall(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg[:1000])[0]
    return float(width), float(height)


def hatched(place: int, colour: str) -> str:
    """A fill for the group in this place, which `Picture` will define."""
    place %= len(_HATCHES)
    return f"url(#hatch-{place}-{colour.removeprefix('#')})" if place else colour


class Picture:
    """A drawing, centred on white paper that is at least `room` pixels wide."""

    def __init__(self, svg: str, room: int) -> None:
        self._root = ElementTree.fromstring(svg)
        drawn, self._height = size_of(svg)
        self._width = max(room, drawn)
        left = (drawn - self._width) / 2
        self._root.set("viewBox", f"{left:g} 0 {self._width:g} {self._height:g}")
        paper = {"x": f"{left:g}", "width": f"{self._width:g}", "height": f"{self._height:g}"}
        self._root.insert(0, Element("rect", paper, fill="white"))
        self._define_hatches()
        self.labels_left_out = sum(map(_separate_labels, self._root.iter(f"{{{_SVG}}}g")))

    def make_grey(self) -> None:
        for element in self._root.iter():
            for name in {"fill", "stroke", "stop-color"} & element.attrib.keys():
                # A chart's main curve should be its darkest.
                is_main = (name, element.attrib[name]) == ("stroke", BLUE)
                element.set(name, "#000000" if is_main else _grey(element.attrib[name]))

    def in_millimetres(self) -> str:
        return self._sized(1, "mm")

    def in_points(self) -> str:
        return self._sized(POINTS_PER_MM, "")

    def _sized(self, per_mm: float, unit: str) -> str:
        for name, pixels in (("width", self._width), ("height", self._height)):
            self._root.set(name, f"{pixels / PIXELS_PER_MM * per_mm:g}{unit}")
        return ElementTree.tostring(self._root, encoding="unicode")

    def _define_hatches(self) -> None:
        fills = (_HATCHED.fullmatch(one.get("fill", "")) for one in self._root.iter())
        tile = {"width": "5", "height": "5"}
        definitions = Element("defs")
        for name, place, colour in sorted({fill.groups() for fill in fills if fill}):
            pattern = SubElement(
                definitions, "pattern", tile, id=name, patternUnits="userSpaceOnUse"
            )
            SubElement(pattern, "rect", tile, fill=f"#{colour}")
            lines = _HATCHES[int(place)]
            ink = "black" if _lightness(f"#{colour}") > 180 else "white"
            thickness = "1.6" if lines == _DOT else "0.8"
            SubElement(pattern, "path", {"stroke-width": thickness}, d=lines, stroke=ink)
        self._root.insert(0, definitions)


def _separate_labels(group: Element) -> int:
    """Move each point's label clear of the earlier ones, or remove it; return how many went."""
    labels = [one for one in group if one.get("aria-roledescription") == POINT_LABELS]
    placed: list[tuple[float, float, float]] = []
    for label in labels:
        x, y = map(float, re.findall(_NUMBER, label.attrib["transform"])[:2])
        width = _LETTER * len(label.text or "")
        left = x - width * {"middle": 0.5, "end": 1}.get(label.get("text-anchor", ""), 0)
        near = [level for start, end, level in placed if start < left + width and left < end]
        free = (y + by for by in _SHIFTS if all(abs(y + by - level) >= _LINE for level in near))
        if (level := next(free, None)) is None:
            group.remove(label)
        else:
            label.set("transform", f"translate({x:g},{level:g})")
            if label.get("text-anchor") == "middle":
                label.attrib |= _HALO
            placed.append((left, left + width, level))
    return len(labels) - len(placed)


def _grey(paint: str) -> str:
    if paint == AMBER:
        # It marks what should stand out, and is the lightest of the colours.
        return "#303030"
    if not paint.startswith(("#", "rgb")) or len(paint) < len("#rrggbb"):
        return paint
    opacity = paint[7:] if paint.startswith("#") else ""
    return f"#{f'{_lightness(paint):02x}' * 3}{opacity}"


def _lightness(colour: str) -> int:
    """The luma of ITU-R BT.601, from 0 to 255."""
    if colour.startswith("#"):
        red, green, blue = map(float, bytes.fromhex(colour[1:7]))
    else:
        red, green, blue = map(float, re.findall(_NUMBER, colour)[:3])
    return round(0.299 * red + 0.587 * green + 0.114 * blue)

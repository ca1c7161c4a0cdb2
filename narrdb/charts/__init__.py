"""How every chart looks, on a page and as a file for print.

Altair is slow to import, so each function that needs it imports it.
Give Altair's channels their options as arguments: chained setters, as in `alt.Y(...).axis(...)`,
share state between threads, and mix up the charts of concurrent requests.
"""

from narrdb.charts.files import (
    CAPTION,
    IMAGES,
    MEDIA_TYPES,
    STYLES,
    WIDTHS,
    Figure,
    Format,
    as_image,
)
from narrdb.charts.style import (
    AMBER,
    BLUE,
    COLOURS,
    GREY,
    INK,
    Specification,
    for_page,
    vega_lite_version,
)

__all__ = [
    "AMBER",
    "BLUE",
    "CAPTION",
    "COLOURS",
    "GREY",
    "IMAGES",
    "INK",
    "MEDIA_TYPES",
    "STYLES",
    "WIDTHS",
    "Figure",
    "Format",
    "Specification",
    "as_image",
    "for_page",
    "vega_lite_version",
]

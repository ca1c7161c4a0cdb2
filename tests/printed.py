"""Measure the files of a figure."""

import io
import math
import struct
import zlib

import numpy as np
from pypdf import PdfReader


def pdf_size(data):
    """In millimetres."""
    [page] = PdfReader(io.BytesIO(data)).pages
    return round(page.mediabox.width * 25.4 / 72, 1), round(page.mediabox.height * 25.4 / 72, 1)


def pdf_texts(data):
    """Each run of text, with its size on paper in points."""
    found = []

    def note(text, graphics, matrix, font, size):
        if text.strip():
            found.append((text, size * math.hypot(*graphics[:2]) * math.hypot(*matrix[:2])))

    PdfReader(io.BytesIO(data)).pages[0].extract_text(visitor_text=note)
    return found


def png_chunks(data):
    chunks, place = {}, 8
    while place < len(data):
        length, name = struct.unpack_from(">I4s", data, place)
        chunks[name] = chunks.get(name, b"") + data[place + 8 : place + 8 + length]
        place += length + 12
    return chunks


def png_width_and_dpi(data):
    """The width in millimetres at the resolution that it is tagged with."""
    chunks = png_chunks(data)
    [pixels], [per_metre] = (struct.unpack_from(">I", chunks[name]) for name in (b"IHDR", b"pHYs"))
    return round(1000 * pixels / per_metre), round(per_metre * 0.0254)


def png_is_grey(data):
    chunks = png_chunks(data)
    width, height, depth, kind = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    assert (depth, kind) == (8, 6)
    lines = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, -1)
    # PNG's filters treat the channels alike, so equal channels stay equal.
    colours = lines[:, 1:].reshape(height, width, 4)[..., :3]
    return bool((colours == colours[..., :1]).all())

"""Texts, what the models predict about them, and what people say instead."""

from annotations.models.axes import Arc, Axis
from annotations.models.books import Book, BookText, Collection, Section
from annotations.models.chunks import Chunk
from annotations.models.entities import Character, Entity, Mention
from annotations.models.fields import Gender, Source
from annotations.models.labels import Label
from annotations.models.quotations import Quotation, Turn, TurnVector
from annotations.models.runs import Evidence, StageRun

__all__ = [
    "Arc",
    "Axis",
    "Book",
    "BookText",
    "Character",
    "Chunk",
    "Collection",
    "Entity",
    "Evidence",
    "Gender",
    "Label",
    "Mention",
    "Quotation",
    "Section",
    "Source",
    "StageRun",
    "Turn",
    "TurnVector",
]

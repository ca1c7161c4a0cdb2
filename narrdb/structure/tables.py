"""The tables of a story's segments and of their categories."""

from narrdb.tables.column_types import boolean, integer, number, text, texts
from narrdb.tables.definitions import BOOK, Table, offsets, with_book

SEGMENTS = Table(
    name="segments",
    description="The part that each scene or page plays in its story. This is exploratory.",
    source=with_book("annotations_segment", "segment"),
    key=("book", "position"),
    stages=("structure",),
    columns=(
        BOOK,
        integer("position", "Its place in the book, from 0."),
        *offsets("segment"),
        text("category", "In force: such as tension, or none."),
        text("source", "model, annotator or curator."),
        boolean("disputed", "Whether the annotators are tied."),
        text("model_category", "The model's own prediction."),
        number("confidence", "In that prediction; not calibrated."),
    ),
)


CATEGORIES = Table(
    name="categories",
    description="The categories of segments that users have defined or given other examples.",
    source="annotations_category AS category",
    key=("name", "language"),
    book_column="",
    columns=(
        text("name", "A `category` of `segments`."),
        text("language", "Of the books that it is used on."),
        texts("examples", "The sentences that it starts from."),
    ),
)

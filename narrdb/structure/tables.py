"""The tables of a story's segments and of their categories."""

from narrdb.tables.definitions import BOOK, Column, Table, Type, offsets, with_book

SEGMENTS = Table(
    name="segments",
    description="The part that each scene or page plays in its story. This is exploratory.",
    source=with_book("annotations_segment", "segment"),
    key=("book", "position"),
    stages=("structure",),
    columns=(
        BOOK,
        Column("position", "segment.position", Type.INTEGER, "Its place in the book, from 0."),
        *offsets("segment"),
        Column("category", "segment.category", Type.TEXT, "In force: such as tension, or none."),
        Column("source", "segment.source", Type.TEXT, "model, annotator or curator."),
        Column("disputed", "segment.disputed", Type.BOOLEAN, "Whether the annotators are tied."),
        Column("model_category", "segment.model_category", Type.TEXT, "The model's own guess."),
        Column("confidence", "segment.confidence", Type.NUMBER, "In that guess; not calibrated."),
    ),
)


CATEGORIES = Table(
    name="categories",
    description="The categories of segments that users have defined or given other examples.",
    source="annotations_category AS category",
    key=("name", "language"),
    book_column="",
    columns=(
        Column("name", "category.name", Type.TEXT, "A `category` of `segments`."),
        Column("language", "category.language", Type.TEXT, "Of the books that it is used on."),
        Column("examples", "category.examples", Type.TEXTS, "The sentences that it starts from."),
    ),
)

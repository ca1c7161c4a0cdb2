"""Studies of many books, and their results."""

from narrdb.tables.column_types import bigint, integer, jsonb, number, text, texts, timestamp
from narrdb.tables.definitions import Table

STUDIES = Table(
    name="studies",
    description="Every study that has been asked for.",
    source="annotations_study AS study",
    key=("id",),
    book_column="",
    columns=(
        bigint("id", "Its number."),
        text("kind", "As `narrdb study` takes it."),
        text("status", "queued, running, done or failed."),
        text("error", "Why it failed."),
        texts("collections", "Those that were chosen."),
        texts("books", "The slugs of the books that it read."),
        jsonb("parameters", "With the defaults filled in."),
        text("summary", "What it found, in a few sentences."),
        jsonb("notes", "What was left out, and why."),
        jsonb("provenance", "Versions, models and weights."),
        timestamp("created", "When it was asked for."),
        number("seconds", "How long it took.", nullable=True),
    ),
)

STUDY_ROWS = Table(
    name="study_rows",
    description="The rows of every study's tables.",
    source="""annotations_studytable AS sheet
        CROSS JOIN jsonb_array_elements(sheet.rows) WITH ORDINALITY AS item (data, ordinal)""",
    key=("study", "name", "position"),
    book_column="",
    columns=(
        bigint("study", "The study's `id`.", "sheet.study_id"),
        text("name", "The table's name."),
        integer("position", "The row's place, from 0.", "item.ordinal - 1"),
        jsonb("data", "The row: read a cell with `data->>'column'`.", "item.data"),
    ),
)

"""Studies of many books, and their results."""

from narrdb.tables.definitions import Column, Table, Type

STUDIES = Table(
    name="studies",
    description="Every study that has been asked for.",
    source="annotations_study AS study",
    key=("id",),
    book_column="",
    columns=(
        Column("id", "study.id", Type.BIGINT, "Its number."),
        Column("kind", "study.kind", Type.TEXT, "As `narrdb study` takes it."),
        Column("status", "study.status", Type.TEXT, "queued, running, done or failed."),
        Column("error", "study.error", Type.TEXT, "Why it failed."),
        Column("collections", "study.collections", Type.TEXTS, "Those that were chosen."),
        Column("books", "study.books", Type.TEXTS, "The slugs of the books that it read."),
        Column("parameters", "study.parameters", Type.JSON, "With the defaults filled in."),
        Column("summary", "study.summary", Type.TEXT, "What it found, in a few sentences."),
        Column("notes", "study.notes", Type.JSON, "What was left out, and why."),
        Column("provenance", "study.provenance", Type.JSON, "Versions, models and weights."),
        Column("created", "study.created", Type.TIME, "When it was asked for."),
        Column("seconds", "study.seconds", Type.NUMBER, "How long it took.", nullable=True),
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
        Column("study", "sheet.study_id", Type.BIGINT, "The study's `id`."),
        Column("name", "sheet.name", Type.TEXT, "The table's name."),
        Column("position", "item.ordinal - 1", Type.INTEGER, "The row's place, from 0."),
        Column("data", "item.data", Type.JSON, "The row: read a cell with `data->>'column'`."),
    ),
)

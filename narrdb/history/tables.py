"""Where the values came from: people's labels and the pipeline's runs."""

from dataclasses import replace

from annotations.models import Label
from narrdb.tables.definitions import BOOK, IS_PUBLIC, Column, Table, Type, offsets, with_book


def _undone(label: str) -> str:
    return f"EXISTS (SELECT FROM annotations_edit WHERE undoes_id = {label}.edit_id)"


def _identity(entity: str, shown: str) -> str:
    return f"""CASE WHEN {entity}.id IS NOT NULL THEN
        jsonb_build_array({entity}.id, {entity}.original_name, {entity}.name, {shown}) END"""


EVERY_LABEL = f"""{with_book("annotations_label", "label")}
    JOIN auth_user AS author ON author.id = label.user_id
    LEFT JOIN annotations_entity AS entity ON entity.id = label.entity_id
    LEFT JOIN annotations_entity AS named ON named.id = label.value_entity_id
    LEFT JOIN annotations_entity AS guess ON guess.id = (label.details->>'guess')::bigint
    LEFT JOIN annotations_assignment AS assignment ON assignment.id = label.assignment_id"""

LABELS = Table(
    name="labels",
    description="Everything that people have said about a book, but for open blind assignments.",
    source=f"{EVERY_LABEL} WHERE {IS_PUBLIC}",
    key=("book", "id"),
    hides_rows=True,
    columns=(
        BOOK,
        Column("kind", "label.kind", Type.TEXT, f"One of {', '.join(Label.Kind.values)}."),
        Column("start_char", "label.start_char", Type.INTEGER, "A span's start.", nullable=True),
        Column("end_char", "label.end_char", Type.INTEGER, "A span's end.", nullable=True),
        Column("value", "label.value", Type.TEXT, "A gender, or a character's name at the time."),
        Column(
            "value_id", "label.value_entity_id", Type.BIGINT, "That character's id.", nullable=True
        ),
        Column("character", "entity.name", Type.TEXT, "Whom it is about.", nullable=True),
        Column("character_id", "label.entity_id", Type.BIGINT, "Their stable id.", nullable=True),
        Column("details", "label.details", Type.JSON, "An alias, or a row of an imported cast."),
        Column("withdraws", "label.withdraws", Type.BOOLEAN, "Whether it only takes one back."),
        Column("username", "author.username", Type.TEXT, "Who made the label."),
        Column("role", "label.role", Type.TEXT, "Their role at the time: annotator or curator."),
        Column("created", "label.created", Type.TIME, "When it was made."),
        Column(
            "standing",
            f"""NOT label.withdraws AND NOT {_undone("label")} AND NOT EXISTS (
                SELECT FROM annotations_label AS later
                WHERE later.supersedes_id = label.id AND NOT {_undone("later")}
            )""",
            Type.BOOLEAN,
            "Whether it is still that person's last word on the matter.",
        ),
        Column("undone", _undone("label"), Type.BOOLEAN, "Whether its edit has been undone."),
        Column("edit", "label.edit_id", Type.BIGINT, "Shared by the labels of one change."),
        Column("stretches", "label.stretches", Type.JSON, "The speech inside the span."),
        Column(
            "in_body",
            f"""label.start_char IS NULL
            OR (label.start_char >= book.body_start AND label.end_char <= book.body_end
                AND (label.kind NOT IN {tuple(map(str, Label.ON_THE_WORDS))} OR NOT EXISTS (
                    SELECT FROM annotations_skip AS skip WHERE skip.book_id = book.id
                    AND skip.start_char <= label.start_char AND skip.end_char >= label.end_char
                )))""",
            Type.BOOLEAN,
            "False for a span outside the body, or skipped: such a label is kept, inactive.",
        ),
        Column(
            "supersedes",
            "label.supersedes_id",
            Type.BIGINT,
            "The `id` of the label that it replaces.",
            nullable=True,
        ),
        Column("id", "label.id", Type.BIGINT, "Never changes."),
        Column(
            "identities",
            f"""jsonb_strip_nulls(jsonb_build_object(
                'value', {_identity("named", "label.value")},
                'character', {_identity("entity", "entity.name")},
                'guess', {_identity("guess", "guess.name")}
            ))""",
            Type.JSON,
            "For an import: each character's id, first name, present name and name in this row.",
        ),
        Column("digest", "book.digest", Type.TEXT, "The SHA-256 of the text that it is about."),
        Column(
            "made_blind",
            "assignment.is_blind IS TRUE",
            Type.BOOLEAN,
            "Whether it was made in a blind assignment.",
        ),
    ),
)

# For saving people's work, so it must reach only those who may see blind labels.
LABELS_WITH_BLIND = replace(
    LABELS,
    source=EVERY_LABEL,
    hides_rows=False,
    has_view=False,
    columns=(
        *LABELS.columns,
        Column("blind", f"NOT {IS_PUBLIC}", Type.BOOLEAN, "Whether it is still hidden."),
    ),
)

COMMENTS = Table(
    name="comments",
    description="What people have remarked on a passage, but for open blind assignments.",
    source=f"""{with_book("annotations_comment", "remark")}
        JOIN auth_user AS author ON author.id = remark.user_id
        LEFT JOIN annotations_assignment AS assignment ON assignment.id = remark.assignment_id
        WHERE {IS_PUBLIC}""",
    key=("book", "id"),
    hides_rows=True,
    columns=(
        BOOK,
        *offsets("remark"),
        Column("text", "remark.text", Type.TEXT, "The comment."),
        Column("username", "author.username", Type.TEXT, "Who made it."),
        Column("created", "remark.created", Type.TIME, "When it was made."),
        Column("id", "remark.id", Type.BIGINT, "Never changes."),
    ),
)

ASSIGNMENTS = Table(
    name="assignments",
    description="The parts of books that people have been given to label.",
    source=with_book("annotations_assignment", "assignment"),
    key=("book", "id"),
    columns=(
        BOOK,
        *offsets("assignment"),
        Column("title", "assignment.title", Type.TEXT, "The chapters that it covers."),
        Column(
            "annotators",
            """ARRAY(
                SELECT username FROM auth_user JOIN annotations_assignment_annotators AS given
                ON user_id = auth_user.id WHERE given.assignment_id = assignment.id ORDER BY 1
            )""",
            Type.TEXTS,
            "Their user names.",
        ),
        Column("is_blind", "assignment.is_blind", Type.BOOLEAN, "Whether they work unseen."),
        Column("created", "assignment.created", Type.TIME, "When it was given."),
        Column("closed", "assignment.closed", Type.TIME, "When it was closed.", nullable=True),
        Column("id", "assignment.id", Type.BIGINT, "Never changes."),
    ),
)

RUNS = Table(
    name="runs",
    description="The state of each stage of each book's analysis, and where its result came from.",
    source=with_book("annotations_stagerun", "run"),
    key=("book", "position", "stage"),
    columns=(
        BOOK,
        Column("position", "run.position", Type.INTEGER, "The stage's place in the pipeline."),
        Column("stage", "run.stage", Type.TEXT, "The stage's name."),
        Column("status", "run.status", Type.TEXT, "waiting, running, done or failed."),
        Column("progress", "run.progress", Type.NUMBER, "From 0 to 1, while running."),
        Column("error", "nullif(run.error, '')", Type.TEXT, "Why it failed.", nullable=True),
        Column("results", "run.results", Type.INTEGER, "How many times it has stored a result."),
        Column("finished", "run.finished", Type.TIME, "When it last did.", nullable=True),
        Column("seconds", "run.seconds", Type.NUMBER, "How long that took.", nullable=True),
        Column("inputs", "run.inputs", Type.JSON, "What the result depends on."),
        Column("provenance", "run.provenance", Type.JSON, "How the result was computed."),
    ),
)

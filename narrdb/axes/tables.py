"""Scores along the semantic axes."""

from dataclasses import replace

from analysis.encoder.hub import SHORT_REVISION
from narrdb.quotations.tables import NESTING, SPEAKER, TURN, WITH_SPEAKER
from narrdb.tables.column_types import bigint, boolean, integer, jsonb, number, text, texts, vector
from narrdb.tables.definitions import BOOK, Table, with_book

_AXIS = text("axis", "The axis's name.", "axis.name")
_VERSION = integer("axis_version", "The axis's version.", "axis.version")
_LANGUAGE = text("language", "Compare scores only within one.", "axis.language")
_CHUNK_AT = "SELECT start_char FROM annotations_chunk WHERE book_id = book.id AND position = {}"
_CURRENT_ARCS = f"""{with_book("annotations_arc", "arc")}
    JOIN annotations_axis AS axis ON axis.id = arc.axis_id AND axis.is_current"""

# The axes of a model that the library has left are kept, unseen, for its return.
_IN_SPACE = f"""coalesce(axis.encoder = (
    SELECT model || '@' || left(revision, {SHORT_REVISION}) FROM annotations_libraryencoder
    WHERE model <> ''
), strpos(axis.encoder, '@') = 0)"""

AXES = Table(
    name="axes",
    description="Every version of every semantic axis.",
    source=f"annotations_axis AS axis WHERE {_IN_SPACE}",
    key=("name", "language", "encoder", "version"),
    book_column="",
    columns=(
        text("name", "Other tables' `axis`.", "axis.name"),
        integer("version", "From 1. A version never changes.", "axis.version"),
        boolean("is_current", "Whether the scores use it.", "axis.is_current"),
        text("language", "Of the books that it scores.", "axis.language"),
        text("encoder", "The model in whose space it lies.", "axis.encoder"),
        text("positive_label", "What a high score means.", "axis.positive_label"),
        text("negative_label", "What a low score means.", "axis.negative_label"),
        texts("positive_words", "The first pole's seeds.", "axis.positive_words"),
        texts("negative_words", "The second pole's seeds.", "axis.negative_words"),
        text("construction", "words or contexts.", "axis.construction"),
        jsonb("sample", "Where its contexts were sampled, if any.", "axis.sample"),
        # A condition may be tried on any row, and another model's vector has another width.
        vector(
            "vector",
            "Its direction, of unit length.",
            f"CASE WHEN {_IN_SPACE} THEN axis.vector END",
        ),
        text(
            "backend",
            "How its words were embedded: int8 or reference.",
            "nullif(axis.backend, '')",
            nullable=True,
        ),
    ),
)

CHUNK_SCORES = Table(
    name="chunk_scores",
    description="Each chunk's score on the current version of each axis.",
    source=f"""{_CURRENT_ARCS}
        CROSS JOIN unnest(arc.scores) WITH ORDINALITY AS item (score, ordinal)""",
    key=("book", "position", "axis"),
    offset=_CHUNK_AT.format("item.ordinal - 1"),
    stages=("arcs",),
    columns=(
        BOOK,
        integer("position", "The chunk's `position`.", "item.ordinal - 1"),
        _AXIS,
        number("score", "Cosine of the chunk with the axis.", "item.score"),
        _VERSION,
        _LANGUAGE,
    ),
)

CHUNK_SCORE_VERSIONS = replace(
    CHUNK_SCORES,
    name="chunk_score_versions",
    description="The same on every version that a book has been scored on.",
    source=CHUNK_SCORES.source.replace(" AND axis.is_current", ""),
    key=(*CHUNK_SCORES.key, "axis_version"),
)

AXIS_BUILDS = Table(
    name="axis_builds",
    description="The sampling of contexts for an axis, which is done in the background.",
    source="annotations_axisbuild AS build",
    key=("id",),
    book_column="",
    columns=(
        bigint("id", "Its number."),
        text("name", "The axis's."),
        text("language", "The axis's."),
        text("status", "queued, running, done or failed."),
        number("progress", "From 0 to 1."),
        text("error", "Why it failed."),
    ),
)

ARCS = Table(
    name="arcs",
    description="Each book's course along each axis: its chunk scores, resampled and smoothed.",
    source=f"""{_CURRENT_ARCS}
        CROSS JOIN unnest(arc.curve) WITH ORDINALITY AS item (value, ordinal)""",
    key=("book", "axis", "point"),
    offset=_CHUNK_AT.format(
        "(item.ordinal - 1) * (cardinality(arc.scores) - 1)"
        " / greatest(cardinality(arc.curve) - 1, 1)"
    ),
    stages=("arcs",),
    columns=(
        BOOK,
        _AXIS,
        integer("point", "Place along the arc, from 0.", "item.ordinal - 1"),
        number(
            "time",
            "Narrative time: 0 at the body's start and 1 at its end.",
            "(item.ordinal - 1)::float8 / greatest(cardinality(arc.curve) - 1, 1)",
        ),
        number("value", "The smoothed score.", "item.value"),
        _VERSION,
        _LANGUAGE,
    ),
)

TURN_SCORES = Table(
    name="turn_scores",
    description="Each turn of speech's score on the current version of each axis.",
    # Going through the book's arcs keeps a turn to the axes of its own encoder.
    source=f"""{_CURRENT_ARCS}
        JOIN annotations_turn AS turn ON turn.book_id = book.id AND turn.answer <> '_not_speech'
        JOIN annotations_turnvector AS pooled ON pooled.turn_id = turn.id
        {WITH_SPEAKER}""",
    key=("book", "turn", "axis"),
    offset="turn.start_char",
    stages=("arcs", "speakers"),
    columns=(
        BOOK,
        TURN,
        _AXIS,
        number(
            "score",
            "Cosine of the turn's own words with the axis.",
            "nullif(1 - (pooled.embedding <=> axis.vector), 'NaN')",
            nullable=True,
        ),
        *SPEAKER,
        _VERSION,
        _LANGUAGE,
        *NESTING,
    ),
)

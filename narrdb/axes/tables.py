"""Scores along the semantic axes."""

from dataclasses import replace

from analysis.encoder.hub import SHORT_REVISION
from narrdb.quotations.tables import NESTING, SPEAKER, TURN, WITH_SPEAKER
from narrdb.tables.definitions import BOOK, Column, Table, Type, with_book

_AXIS = Column("axis", "axis.name", Type.TEXT, "The axis's name.")
_VERSION = Column("axis_version", "axis.version", Type.INTEGER, "The axis's version.")
_LANGUAGE = Column("language", "axis.language", Type.TEXT, "Compare scores only within one.")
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
        Column("name", "axis.name", Type.TEXT, "Other tables' `axis`."),
        Column("version", "axis.version", Type.INTEGER, "From 1. A version never changes."),
        Column("is_current", "axis.is_current", Type.BOOLEAN, "Whether the scores use it."),
        Column("language", "axis.language", Type.TEXT, "Of the books that it scores."),
        Column("encoder", "axis.encoder", Type.TEXT, "The model in whose space it lies."),
        Column("positive_label", "axis.positive_label", Type.TEXT, "What a high score means."),
        Column("negative_label", "axis.negative_label", Type.TEXT, "What a low score means."),
        Column("positive_words", "axis.positive_words", Type.TEXTS, "The first pole's seeds."),
        Column("negative_words", "axis.negative_words", Type.TEXTS, "The second pole's seeds."),
        Column("construction", "axis.construction", Type.TEXT, "words or contexts."),
        Column("sample", "axis.sample", Type.JSON, "Where its contexts were sampled, if any."),
        # A condition may be tried on any row, and another model's vector has another width.
        Column(
            "vector",
            f"CASE WHEN {_IN_SPACE} THEN axis.vector END",
            Type.VECTOR,
            "Its direction, of unit length.",
        ),
        Column(
            "backend",
            "nullif(axis.backend, '')",
            Type.TEXT,
            "How its words were embedded: int8 or reference.",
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
        Column("position", "item.ordinal - 1", Type.INTEGER, "The chunk's `position`."),
        _AXIS,
        Column("score", "item.score", Type.NUMBER, "Cosine of the chunk with the axis."),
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
        Column("id", "build.id", Type.BIGINT, "Its number."),
        Column("name", "build.name", Type.TEXT, "The axis's."),
        Column("language", "build.language", Type.TEXT, "The axis's."),
        Column("status", "build.status", Type.TEXT, "queued, running, done or failed."),
        Column("progress", "build.progress", Type.NUMBER, "From 0 to 1."),
        Column("error", "build.error", Type.TEXT, "Why it failed."),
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
        Column("point", "item.ordinal - 1", Type.INTEGER, "Place along the arc, from 0."),
        Column(
            "time",
            "(item.ordinal - 1)::float8 / greatest(cardinality(arc.curve) - 1, 1)",
            Type.NUMBER,
            "Narrative time: 0 at the body's start and 1 at its end.",
        ),
        Column("value", "item.value", Type.NUMBER, "The smoothed score."),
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
        Column(
            "score",
            "nullif(1 - (pooled.embedding <=> axis.vector), 'NaN')",
            Type.NUMBER,
            "Cosine of the turn's own words with the axis.",
            nullable=True,
        ),
        *SPEAKER,
        _VERSION,
        _LANGUAGE,
        *NESTING,
    ),
)

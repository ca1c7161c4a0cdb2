"""Who says what."""

from narrdb.tables.definitions import (
    BOOK,
    Column,
    Table,
    Type,
    name_of,
    offsets,
    searchable,
    with_book,
)

TURN = Column(
    "turn",
    "turn.position",
    Type.INTEGER,
    'The turn of speech, from 0. Stretches that one "said she" interrupts share it.',
)
WITH_SPEAKER = "LEFT JOIN annotations_entity AS speaker ON speaker.id = turn.speaker_id"
SPEAKER = (
    Column(
        "speaker",
        name_of("speaker", "turn.speaker_id"),
        Type.TEXT,
        "The speaker in force.",
        nullable=True,
    ),
    Column("speaker_id", "turn.speaker_id", Type.BIGINT, "Their stable id.", nullable=True),
    Column("speaker_gender", "speaker.gender", Type.TEXT, "Their gender.", nullable=True),
)
_WITH_PEOPLE = f"""{WITH_SPEAKER}
    LEFT JOIN annotations_entity AS guess ON guess.id = turn.model_speaker_id
    LEFT JOIN annotations_entity AS addressee ON addressee.id = turn.addressee_id"""
_SOURCE = (
    Column("source", "turn.source", Type.TEXT, "model, script, annotator or curator."),
    Column(
        "confidence",
        "turn.confidence",
        Type.NUMBER,
        "The model's confidence in `model_speaker`, from 0 to 1.",
        nullable=True,
    ),
)
_GUESS = (
    Column(
        "model_speaker",
        name_of("guess", "turn.model_speaker_id"),
        Type.TEXT,
        "The model's own guess.",
        nullable=True,
    ),
    Column("model_speaker_id", "guess.id", Type.BIGINT, "Their stable id.", nullable=True),
)
_ADDRESSEE = (
    Column(
        "addressee",
        name_of("addressee", "turn.addressee_id"),
        Type.TEXT,
        "To whom it is said.",
        nullable=True,
    ),
    Column("addressee_id", "addressee.id", Type.BIGINT, "Their stable id.", nullable=True),
)

# The turns that hold this one. What is inside one that people call no speech moves out a level.
_HOLDERS = """FROM annotations_turn AS holder WHERE holder.book_id = turn.book_id
    AND holder.position = ANY(turn.holders || turn.position) AND holder.answer <> '_not_speech'"""


def _outermost(own: str, holders: str) -> str:
    return f"""CASE WHEN turn.depth = 0 THEN {own}
        ELSE (SELECT {holders} {_HOLDERS} ORDER BY holder.position LIMIT 1) END"""


NESTING = (
    Column(
        "depth",
        f"CASE WHEN turn.depth = 0 THEN 0 ELSE (SELECT count(*) - 1 {_HOLDERS}) END",
        Type.INTEGER,
        "How many turns hold this one, as a tale holds the speech inside it.",
    ),
    Column("kind", "turn.kind", Type.TEXT, "speech, tale or letter."),
)
_OUTER = (
    Column(
        "outer_turn",
        _outermost("turn.position", "holder.position"),
        Type.INTEGER,
        "The turn of depth 0 that holds it. At depth 0, its own.",
    ),
    Column(
        "outer_speaker",
        _outermost(
            name_of("speaker", "turn.speaker_id"),
            "(SELECT name FROM annotations_entity WHERE id = holder.speaker_id)",
        ),
        Type.TEXT,
        "The speaker of `outer_turn`.",
        nullable=True,
    ),
    Column(
        "outer_speaker_id",
        _outermost("turn.speaker_id", "holder.speaker_id"),
        Type.BIGINT,
        "Their stable id.",
        nullable=True,
    ),
)

QUOTATIONS = Table(
    name="quotations",
    description="Unbroken stretches of speech, without their marks, and who speaks them. "
    "They never overlap.",
    source=f"""{with_book("annotations_quotation", "quotation")}
        JOIN annotations_turn AS turn
            ON turn.id = quotation.turn_id AND turn.answer <> '_not_speech'
        {_WITH_PEOPLE}""",
    key=("book", "start_char"),
    stages=("speakers",),
    columns=(
        BOOK,
        *offsets("quotation"),
        Column("text", "quotation.text", Type.TEXT, "The words spoken, as the models read them."),
        TURN,
        *SPEAKER,
        *_SOURCE,
        Column(
            "review_rank",
            """CASE WHEN NOT turn.is_labelled AND quotation.start_char = (
                SELECT min(start_char) FROM annotations_quotation WHERE turn_id = turn.id
            ) THEN turn.review_rank END""",
            Type.INTEGER,
            "1 for the turn most worth checking. On a turn's first stretch, until it is labelled.",
            nullable=True,
        ),
        Column(
            "answer",
            "nullif(turn.answer, '')",
            Type.TEXT,
            "`_group` or `_unknowable`, where people gave that instead of a speaker.",
            nullable=True,
        ),
        Column("disputed", "turn.disputed", Type.BOOLEAN, "Whether the annotators are tied."),
        *_GUESS,
        Column(
            "cue",
            "nullif(turn.cue, '')",
            Type.TEXT,
            "How the text gives the speaker: explicit, anaphoric or implicit.",
            nullable=True,
        ),
        Column(
            "runners_up",
            """SELECT coalesce(jsonb_agg(
                jsonb_build_object('name', other.name, 'id', other.id, 'chance', pair->1)
                ORDER BY place
            ), '[]')
            FROM jsonb_array_elements(turn.runners_up) WITH ORDINALITY AS pairs (pair, place)
            JOIN annotations_entity AS other ON other.id = (pair->>0)::bigint""",
            Type.JSON,
            "The model's next guesses, best first, each with `name`, `id` and `chance`.",
        ),
        *_ADDRESSEE,
        Column("id", "quotation.id", Type.BIGINT, "Stable for as long as the span is unchanged."),
        *NESTING,
        *_OUTER,
        Column("words", "quotation.words", Type.INTEGER, "How many, as white space parts them."),
    ),
)

TURNS = Table(
    name="turns",
    description="Whole turns of speech, each with a vector of its own words. "
    "The offsets of one take in the turns inside it.",
    source=f"""{with_book("annotations_turnvector", "pooled")}
        JOIN annotations_turn AS turn ON turn.id = pooled.turn_id AND turn.answer <> '_not_speech'
        {_WITH_PEOPLE}""",
    key=("book", "turn"),
    stages=("speakers",),
    columns=(
        BOOK,
        TURN,
        *offsets("turn"),
        Column("text", "pooled.text", Type.TEXT, "Its quotations, joined by spaces."),
        *SPEAKER,
        *_SOURCE,
        *_GUESS,
        *_ADDRESSEE,
        *searchable("pooled"),
        *NESTING,
        *_OUTER,
        Column(
            "words",
            "SELECT coalesce(sum(words), 0) FROM annotations_quotation WHERE turn_id = turn.id",
            Type.INTEGER,
            "Those of its own quotations, without the turns inside it.",
        ),
    ),
)

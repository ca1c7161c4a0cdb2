"""Characters and what they say."""

from narrdb.tables.definitions.texts import BOOK, offsets, with_book
from narrdb.tables.table import Column, Table, Type

QUOTATIONS = Table(
    name="quotations",
    description="Unbroken stretches of speech, without their marks, and who speaks them.",
    source=f"""{with_book("annotations_quotation", "quotation")}
        JOIN annotations_turn AS turn
            ON turn.id = quotation.turn_id AND turn.answer <> '_not_speech'
        LEFT JOIN annotations_entity AS speaker ON speaker.id = turn.speaker_id
        LEFT JOIN annotations_entity AS guess ON guess.id = turn.model_speaker_id
        LEFT JOIN annotations_entity AS addressee ON addressee.id = turn.addressee_id""",
    key=("book", "start_char"),
    columns=(
        BOOK,
        *offsets("quotation"),
        Column("text", "quotation.text", Type.TEXT, "The words spoken."),
        Column(
            "turn",
            "turn.position",
            Type.INTEGER,
            'The turn of speech, from 0. Stretches that one "said she" interrupts share it.',
        ),
        Column("speaker", "speaker.name", Type.TEXT, "The speaker in force.", nullable=True),
        Column("speaker_id", "turn.speaker_id", Type.BIGINT, "Their stable id.", nullable=True),
        Column("speaker_gender", "speaker.gender", Type.TEXT, "Their gender.", nullable=True),
        Column("source", "turn.source", Type.TEXT, "model, script, annotator or curator."),
        Column(
            "confidence",
            "turn.confidence",
            Type.NUMBER,
            "The model's confidence in `model_speaker`, from 0 to 1.",
            nullable=True,
        ),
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
        Column("model_speaker", "guess.name", Type.TEXT, "The model's own guess.", nullable=True),
        Column("model_speaker_id", "guess.id", Type.BIGINT, "Their stable id.", nullable=True),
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
        Column(
            "addressee",
            "addressee.name",
            Type.TEXT,
            "To whom it is said.",
            nullable=True,
        ),
        Column("addressee_id", "addressee.id", Type.BIGINT, "Their stable id.", nullable=True),
        Column("id", "quotation.id", Type.BIGINT, "Stable for as long as the span is unchanged."),
    ),
)

CHARACTERS = Table(
    name="characters",
    description="The people of each book.",
    source=f"""{with_book("annotations_entity", "entity")}
        WHERE entity.type = 'PER' AND entity.is_listed""",
    key=("book", "id"),
    columns=(
        BOOK,
        Column("name", "entity.name", Type.TEXT, "Unique within the book."),
        Column("aliases", "entity.aliases", Type.TEXTS, "The names that they go by."),
        Column(
            "gender",
            "entity.gender",
            Type.TEXT,
            "How the text refers to them: female, male, other or unknown.",
        ),
        Column(
            "gender_source",
            "entity.gender_source",
            Type.TEXT,
            "model, script, annotator or curator.",
        ),
        Column(
            "mentions",
            "SELECT count(*) FROM annotations_mention WHERE entity_id = entity.id",
            Type.INTEGER,
            "Their rows in `mentions`.",
        ),
        Column(
            "quotations",
            """SELECT count(*) FROM annotations_turn AS turn
            JOIN annotations_quotation AS quotation ON quotation.turn_id = turn.id
            WHERE turn.speaker_id = entity.id""",
            Type.INTEGER,
            "Their rows in `quotations`.",
        ),
        Column(
            "gender_disputed",
            "entity.gender_disputed",
            Type.BOOLEAN,
            "Whether the annotators are tied.",
        ),
        Column("model_gender", "entity.model_gender", Type.TEXT, "The model's own guess."),
        Column(
            "gender_confidence",
            "entity.gender_confidence",
            Type.NUMBER,
            "The model's confidence in that guess, from 0 to 1.",
            nullable=True,
        ),
        Column("rank", "entity.rank", Type.TEXT, "major, intermediate or minor, by their speech."),
        Column("is_narrator", "entity.is_narrator", Type.BOOLEAN, 'Whether they are the "I".'),
        Column("id", "entity.id", Type.BIGINT, "Stable: other tables' `speaker_id`, `entity_id`."),
    ),
)

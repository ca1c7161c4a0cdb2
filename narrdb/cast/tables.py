"""The tables of characters and places, their mentions and attributes, and events."""

from narrdb.tables.definitions import (
    BOOK,
    IS_COLLECTION,
    Column,
    Table,
    Type,
    if_listed,
    name_of,
    offsets,
    with_book,
    work_at,
)

_NAMES = (
    Column("name", if_listed("name"), Type.TEXT, "Unique within the book."),
    Column("aliases", if_listed("aliases"), Type.TEXTS, "The other names that it goes by."),
)
_MENTIONS = Column(
    "mentions",
    "SELECT count(*) FROM annotations_mention WHERE entity_id = entity.id",
    Type.INTEGER,
    "Its rows in `mentions`.",
)
_WORKS = Column(
    "works",
    f"""CASE WHEN {IS_COLLECTION} THEN ARRAY(
        SELECT {work_at("place.start_char")} FROM (
            SELECT start_char FROM annotations_mention WHERE entity_id = entity.id
            UNION ALL SELECT start_char FROM annotations_turn WHERE speaker_id = entity.id
        ) AS place GROUP BY 1 ORDER BY min(place.start_char)
    ) ELSE ARRAY[book.title] END""",
    Type.TEXTS,
    "The works in which it is mentioned or speaks. The filter `work` chooses by these.",
)

CHARACTERS = Table(
    name="characters",
    description="The people of each book.",
    source=f"""{with_book("annotations_entity", "entity")}
        WHERE entity.type = 'PER' AND entity.is_listed""",
    key=("book", "id"),
    stages=("speakers",),
    columns=(
        BOOK,
        *_NAMES,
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
        _MENTIONS,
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
        Column(
            "is_narrator",
            "entity.is_narrator",
            Type.BOOLEAN,
            'Whether they are the "I" anywhere outside a tale or an inset letter.',
        ),
        Column("id", "entity.id", Type.BIGINT, "Stable: other tables' `speaker_id`, `entity_id`."),
        _WORKS,
    ),
)

PLACES = Table(
    name="places",
    description="The named places of each book.",
    source=f"""{with_book("annotations_entity", "entity")}
        WHERE entity.type IN ('GPE', 'LOC', 'FAC') AND entity.is_listed""",
    key=("book", "id"),
    stages=("speakers",),
    columns=(
        BOOK,
        *_NAMES,
        _MENTIONS,
        Column("type", "entity.type", Type.TEXT, "GPE, LOC or FAC."),
        Column("model_type", "entity.model_type", Type.TEXT, "The model's own type."),
        Column("id", "entity.id", Type.BIGINT, "Stable: other tables' `entity_id`."),
        _WORKS,
    ),
)


MENTIONS = Table(
    name="mentions",
    description="Words that refer to somebody or something.",
    source=f"""{with_book("annotations_mention", "mention")}
        LEFT JOIN annotations_entity AS entity ON entity.id = mention.entity_id
        WHERE mention.type <> 'NONE'""",
    key=("book", "start_char", "end_char"),
    stages=("speakers",),
    columns=(
        BOOK,
        *offsets("mention"),
        Column("text", "mention.text", Type.TEXT, "The words."),
        Column("type", "mention.type", Type.TEXT, "PER, FAC, GPE, LOC, VEH, ORG or TIME."),
        Column("form", "mention.form", Type.TEXT, "name, noun or pronoun."),
        Column(
            "entity",
            name_of("entity", "mention.entity_id"),
            Type.TEXT,
            "Who or what is meant.",
            nullable=True,
        ),
        Column("entity_id", "mention.entity_id", Type.BIGINT, "Its stable id.", nullable=True),
        Column("source", "mention.source", Type.TEXT, "model, annotator or curator."),
        Column("model_type", "mention.model_type", Type.TEXT, "The model's own type."),
        Column(
            "model_entity_id",
            "mention.model_entity_id",
            Type.BIGINT,
            "Its own guess.",
            nullable=True,
        ),
        Column(
            "confidence",
            "mention.confidence",
            Type.NUMBER,
            "The model's confidence that it is a mention.",
            nullable=True,
        ),
        Column("id", "mention.id", Type.BIGINT, "Stable for as long as the span is unchanged."),
    ),
)

CHARACTER_WORDS = Table(
    name="character_words",
    description="What characters do, what is done to them, and what they are and have.",
    source=f"""{with_book("annotations_mention", "mention")}
        JOIN annotations_entity AS entity ON entity.id = mention.entity_id AND entity.type = 'PER'
        CROSS JOIN jsonb_array_elements(mention.attributes) AS word""",
    key=("book", "start_char", "mention_id", "role"),
    stages=("speakers",),
    columns=(
        BOOK,
        Column("start_char", "word->>2", Type.INTEGER, "Offset where the word starts."),
        Column("end_char", "word->>3", Type.INTEGER, "Offset just past its end."),
        Column(
            "character",
            name_of("entity", "mention.entity_id"),
            Type.TEXT,
            "To whom it is attached.",
        ),
        Column("character_id", "entity.id", Type.BIGINT, "Their stable id."),
        Column("role", "word->>0", Type.TEXT, "agent, patient, adjective or possession."),
        Column("lemma", "word->>1", Type.TEXT, "Its dictionary form, in lower case."),
        Column("mention_id", "mention.id", Type.BIGINT, "The mention that it is attached to."),
    ),
)

EVENTS = Table(
    name="events",
    description="Words that tell of something which really happens in the story.",
    source=with_book("annotations_event", "event"),
    key=("book", "start_char"),
    stages=("mentions",),
    columns=(
        BOOK,
        *offsets("event"),
        Column("text", "event.text", Type.TEXT, "The word."),
        Column("lemma", "event.lemma", Type.TEXT, "Its dictionary form, in lower case."),
    ),
)

"""The people and places of each book."""

from narrdb.tables.columns import BOOK, if_listed, with_book
from narrdb.tables.table import Column, Table, Type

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
        Column("is_narrator", "entity.is_narrator", Type.BOOLEAN, 'Whether they are the "I".'),
        Column("id", "entity.id", Type.BIGINT, "Stable: other tables' `speaker_id`, `entity_id`."),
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
    ),
)

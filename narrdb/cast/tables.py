"""The tables of characters and places, their relations, mentions and attributes, and events."""

from analysis.document.characters import RELATION_KINDS
from annotations.models.attached_words import BETWEEN_PARTS, BETWEEN_WORDS, ROLES
from narrdb.tables.column_types import bigint, boolean, integer, number, text, texts
from narrdb.tables.definitions import (
    BOOK,
    IS_COLLECTION,
    Table,
    if_listed,
    name_of,
    offsets,
    with_book,
    work_at,
)

_NAMES = (
    text("name", "Unique within the book.", if_listed("name")),
    texts("aliases", "The other names that it goes by.", if_listed("aliases")),
)
_MENTIONS = integer(
    "mentions",
    "Its rows in `mentions`.",
    "SELECT count(*) FROM annotations_mention WHERE entity_id = entity.id",
)
_WORKS = texts(
    "works",
    "The works in which it is mentioned or speaks. The filter `work` chooses by these.",
    f"""CASE WHEN {IS_COLLECTION} THEN ARRAY(
        SELECT {work_at("place.start_char")} FROM (
            SELECT start_char FROM annotations_mention WHERE entity_id = entity.id
            UNION ALL SELECT start_char FROM annotations_turn WHERE speaker_id = entity.id
        ) AS place GROUP BY 1 ORDER BY min(place.start_char)
    ) ELSE ARRAY[book.title] END""",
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
        text("gender", "How the text refers to them: female, male, other or unknown."),
        text("gender_source", "model, script, annotator or curator."),
        _MENTIONS,
        integer(
            "quotations",
            "Their rows in `quotations`.",
            """SELECT count(*) FROM annotations_turn AS turn
            JOIN annotations_quotation AS quotation ON quotation.turn_id = turn.id
            WHERE turn.speaker_id = entity.id""",
        ),
        boolean("gender_disputed", "Whether the annotators are tied."),
        text("model_gender", "The model's own prediction."),
        number(
            "gender_confidence",
            "The model's confidence in that prediction, from 0 to 1.",
            nullable=True,
        ),
        text("rank", "major, intermediate or minor, by their speech."),
        boolean(
            "is_narrator", 'Whether they are the "I" anywhere outside a tale or an embedded letter.'
        ),
        bigint("id", "Stable: other tables' `speaker_id`, `entity_id`."),
        _WORKS,
    ),
)

RELATIONS = Table(
    name="relations",
    description="Who is whose relative or servant. Each relation has a row for either character.",
    source=f"""{with_book("annotations_relation", "relation")}
        JOIN annotations_entity AS entity
            ON entity.id = relation.character_id AND entity.type = 'PER' AND entity.is_listed
        JOIN annotations_entity AS other
            ON other.id = relation.relative_id AND other.type = 'PER' AND other.is_listed
        WHERE relation.holds""",
    key=("book", "character_id", "relative_id", "kind"),
    stages=("speakers",),
    # One that people add has no passage, and belongs to the work of whoever is in only one.
    offset="""coalesce(relation.start_char, CASE cardinality(entity.anchor_offsets)
        WHEN 1 THEN entity.anchor_offsets[1] ELSE other.anchor_offsets[1] END)""",
    columns=(
        BOOK,
        text("character", "Whose relation it is.", name_of("entity", "relation.character_id")),
        bigint("character_id", "Their stable id."),
        text("kind", f"What `relative` is to them: {', '.join(RELATION_KINDS)}."),
        text("relative", "The other character.", name_of("other", "relation.relative_id")),
        bigint("relative_id", "Their stable id."),
        text("source", "model, annotator or curator."),
        number(
            "confidence",
            "The model's, from 0.8 to 1. Null if only people have found the relation.",
            nullable=True,
        ),
        boolean("disputed", "Whether the annotators are tied."),
        integer("start_char", "Where the passage starts that best shows it.", nullable=True),
        integer("end_char", "Offset just past its end.", nullable=True),
        text("text", "That passage.", "nullif(relation.text, '')", nullable=True),
        text(
            "cue",
            "How it [shows it](guide/cast.md#relations): stated, address or context.",
            "nullif(relation.cue, '')",
            nullable=True,
        ),
    ),
)

PLACES = Table(
    name="places",
    description="The named places of each book.",
    source=f"""{with_book("annotations_entity", "entity")}
        LEFT JOIN annotations_location AS site ON site.place_id = entity.id
        WHERE entity.type IN ('GPE', 'LOC', 'FAC') AND entity.is_listed""",
    key=("book", "id"),
    stages=("locations",),
    columns=(
        BOOK,
        *_NAMES,
        _MENTIONS,
        text("type", "GPE, LOC or FAC."),
        text("model_type", "The model's own type."),
        bigint("id", "Stable: other tables' `entity_id`."),
        _WORKS,
        number("latitude", "Null if it is not on the map.", "site.latitude", nullable=True),
        number("longitude", "In degrees east.", "site.longitude", nullable=True),
        integer(
            "geonames_id",
            "Its id in GeoNames. A county, a sea or a placed point has none.",
            "site.geonames_id",
            nullable=True,
        ),
        text(
            "located_at",
            "The gazetteer's name for it; or `invented` or `unlocated`, where people say so.",
            "nullif(site.located_at, '')",
            nullable=True,
        ),
        text("location_source", "model, annotator or curator.", "coalesce(site.source, 'model')"),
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
        text("text", "The words."),
        text("type", "PER, FAC, GPE, LOC, VEH, ORG or TIME."),
        text("form", "name, noun or pronoun."),
        text(
            "entity", "Who or what is meant.", name_of("entity", "mention.entity_id"), nullable=True
        ),
        bigint("entity_id", "Its stable id.", nullable=True),
        text("source", "model, annotator or curator."),
        text("model_type", "The model's own type."),
        bigint("model_entity_id", "Its own prediction.", nullable=True),
        number("confidence", "The model's confidence that it is a mention.", nullable=True),
        bigint("id", "Stable for as long as the span is unchanged."),
    ),
)

_WORDS = f"string_to_array(mention.attributes, chr({ord(BETWEEN_WORDS)}))"
_CODE, _START, _LENGTH, _LEMMA = (
    f"split_part(word, chr({ord(BETWEEN_PARTS)}), {part})" for part in range(1, 5)
)

CHARACTER_WORDS = Table(
    name="character_words",
    description="What characters do, what is done to them, and what they are and have.",
    source=f"""{with_book("annotations_mention", "mention")}
        JOIN annotations_entity AS entity ON entity.id = mention.entity_id AND entity.type = 'PER'
        CROSS JOIN unnest({_WORDS}) AS word""",
    key=("book", "start_char", "mention_id", "role"),
    stages=("speakers",),
    columns=(
        BOOK,
        integer("start_char", "Offset where the word starts.", _START),
        integer("end_char", "Offset just past its end.", f"{_START}::integer + {_LENGTH}::integer"),
        text("character", "To whom it is attached.", name_of("entity", "mention.entity_id")),
        bigint("character_id", "Their stable id.", "entity.id"),
        text(
            "role",
            "agent, patient, adjective or possession.",
            f"(ARRAY{list(ROLES * 2)})[{_CODE}::integer + 1]",
        ),
        text("lemma", "Its dictionary form, in lower case.", _LEMMA),
        bigint("mention_id", "The mention that it is attached to.", "mention.id"),
        boolean(
            "negated",
            'Whether it is denied, as in "she was not handsome".',
            f"{_CODE}::integer >= {len(ROLES)}",
        ),
        boolean(
            "in_speech",
            "Whether somebody says it. A tale or a letter is narration here.",
            f"""coalesce((
                SELECT said.end_char > {_START}::integer AND turn.kind = 'speech'
                    AND turn.answer <> '_not_speech'
                FROM annotations_quotation AS said
                JOIN annotations_turn AS turn ON turn.id = said.turn_id
                WHERE said.book_id = book.id AND said.start_char <= {_START}::integer
                ORDER BY said.start_char DESC LIMIT 1
            ), false)""",
        ),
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
        text("text", "The word."),
        text("lemma", "Its dictionary form, in lower case."),
    ),
)

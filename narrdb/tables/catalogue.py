"""Every public table, by name."""

from analysis.errors import UserError
from narrdb.axes import tables
from narrdb.books import tables as texts
from narrdb.cast import mention_tables
from narrdb.cast import tables as cast
from narrdb.emotion import tables as emotions
from narrdb.history import tables as history
from narrdb.networks import tables as networks
from narrdb.quotations import tables as speech
from narrdb.studies import tables as studies
from narrdb.tables.table import Table

TABLES = {
    table.name: table
    for table in (
        texts.BOOKS,
        texts.AUTHORS,
        texts.COLLECTIONS,
        texts.TEXTS,
        texts.SECTIONS,
        texts.CHUNKS,
        tables.AXES,
        tables.AXIS_BUILDS,
        tables.CHUNK_SCORES,
        tables.CHUNK_SCORE_VERSIONS,
        tables.ARCS,
        speech.QUOTATIONS,
        speech.TURNS,
        tables.TURN_SCORES,
        cast.CHARACTERS,
        mention_tables.CHARACTER_WORDS,
        cast.PLACES,
        mention_tables.MENTIONS,
        mention_tables.EVENTS,
        emotions.LEXICONS,
        emotions.EMOTION_DYNAMICS,
        emotions.EMOTION_ARCS,
        emotions.STORY_SHAPES,
        emotions.SEGMENTS,
        emotions.CATEGORIES,
        networks.STARS,
        networks.STAR_CHARACTERS,
        networks.EDGES,
        networks.NODES,
        history.LABELS,
        history.COMMENTS,
        history.ASSIGNMENTS,
        history.RUNS,
        studies.STUDIES,
        studies.STUDY_ROWS,
    )
}


def find_table(name: str) -> Table:
    if name not in TABLES:
        raise UserError(f"There is no table {name!r}; choose from {', '.join(TABLES)}.")
    return TABLES[name]

"""Every public table, by name."""

from analysis.errors import UserError
from narrdb.tables.definitions import (
    axes,
    cast,
    emotions,
    history,
    mentions,
    networks,
    speech,
    studies,
    texts,
)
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
        axes.AXES,
        axes.AXIS_BUILDS,
        axes.CHUNK_SCORES,
        axes.CHUNK_SCORE_VERSIONS,
        axes.ARCS,
        speech.QUOTATIONS,
        speech.TURNS,
        axes.TURN_SCORES,
        cast.CHARACTERS,
        mentions.CHARACTER_WORDS,
        cast.PLACES,
        mentions.MENTIONS,
        mentions.EVENTS,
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

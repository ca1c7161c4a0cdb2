"""Every public table, by name."""

from analysis.errors import UserError
from narrdb.tables.definitions import axes, cast, history, mentions, texts
from narrdb.tables.table import Table

TABLES = {
    table.name: table
    for table in (
        texts.BOOKS,
        texts.AUTHORS,
        texts.SECTIONS,
        texts.CHUNKS,
        axes.CHUNK_SCORES,
        axes.ARCS,
        cast.QUOTATIONS,
        axes.TURN_SCORES,
        cast.CHARACTERS,
        mentions.CHARACTER_WORDS,
        mentions.MENTIONS,
        mentions.EVENTS,
        history.LABELS,
        history.RUNS,
    )
}


def find_table(name: str) -> Table:
    if name not in TABLES:
        raise UserError(f"There is no table {name!r}; choose from {', '.join(TABLES)}.")
    return TABLES[name]

"""What an import did, in the sentences that commands and pages show."""

from annotations.actions.import_cast import ImportedCast
from annotations.exchange.replaying import Imported


def labels_report(result: Imported) -> list[str]:
    notes = [f"Labels added: {result.added}. Rows that were already said: {result.repeated}."]
    if result.past:
        notes.append(f"Rows left out because they were undone or replaced: {result.past}.")
    if result.left_to_curators:
        notes.append(
            f"Other people's rows, which only a curator can import: {result.left_to_curators}."
        )
    if result.overruled:
        lines = ", ".join(map(str, sorted(result.overruled)))
        notes.append(f"Lines overruled by a later line on the same turn or character: {lines}.")
    if result.new_characters:
        notes.append(f"New characters: {'; '.join(result.new_characters)}.")
    return notes


def carried_report(result: Imported, unplaced: int) -> list[str]:
    notes = [
        (
            f"Labels carried over: {result.added}. Already there: {result.repeated + result.past}. "
            f"Found no place: {unplaced}."
        )
    ]
    if result.new_characters:
        notes.append(f"New characters: {'; '.join(result.new_characters)}.")
    return notes


def cast_report(result: ImportedCast) -> list[str]:
    return [
        (
            f"Characters added or changed: {result.changed}. Unchanged: {result.unchanged}. "
            f"No longer in the list: {result.dropped}."
        ),
        f"Stored characters merged into a row: {'; '.join(result.merged) or 'none'}.",
        f"Rows that match no stored character: {'; '.join(result.new) or 'none'}.",
    ]

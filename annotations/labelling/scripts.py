"""Keep who speaks in a play or screenplay, as its file gives it."""

import numpy as np

from analysis.document.names import fold
from analysis.document.spans import Span
from analysis.document.turns import Turn
from analysis.readers.document import Script
from annotations.arrays import load_arrays, save_arrays
from annotations.models import Book, Entity
from annotations.models.fields import NAME_LENGTH

_SCRIPT = "script"


def save_script(book: Book, script: Script | None) -> None:
    """In place of any earlier one. A role takes over the row of a character of the same name."""
    stored = {fold(entity.original_name): entity for entity in book.entities.order_by("pk")}
    book.entities.update(is_in_script=False, script_gender="")
    ids = {}
    for role in script.roles if script else ():
        name = role.name[:NAME_LENGTH]
        entity = stored.setdefault(
            fold(name), Entity(book=book, name=name, original_name=name, is_listed=False)
        )
        entity.is_in_script, entity.script_gender = True, role.gender
        entity.anchor_names = entity.model_aliases = list(role.aliases)
        entity.save()
        ids[role.name] = entity.pk
    rows = [
        (number, *span, ids[speech.speaker])
        for number, speech in enumerate(script.speeches if script else ())
        for span in speech.stretches
    ]
    save_arrays(book, _SCRIPT, {"rows": np.array(rows, dtype=np.int64).reshape(-1, 4)})


def scripted_turns(book: Book) -> dict[Turn, int]:
    """The script's speeches inside the body, in order, each with the id of its speaker."""
    if book.form == Book.Form.PROSE:
        return {}
    stretches: dict[tuple[int, int], list[Span]] = {}
    for number, start, end, speaker in load_arrays(book, _SCRIPT).get("rows", np.zeros(0)).tolist():
        if book.body.covers(Span(start, end)):
            stretches.setdefault((number, speaker), []).append(Span(start, end))
    return {Turn(tuple(spans)): speaker for (_, speaker), spans in stretches.items()}

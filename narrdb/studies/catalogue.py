"""Every kind of study, by name. Each is imported when it is needed, with its libraries."""

from typing import Any

from django.utils.module_loading import import_string

from analysis.errors import UserError
from narrdb.features import STUDIES
from narrdb.studies.kind import StudyKind

_PATHS = {name: path for kinds in STUDIES.values() for name, path in kinds.items()}
NAMES = tuple(_PATHS)


def find_kind(name: str) -> StudyKind:
    """Import and return the kind of study with this name, or raise `UserError`."""
    if name not in NAMES:
        raise UserError(f"There is no study {name[:50]!r}; choose from {', '.join(NAMES)}.")
    kind: StudyKind = import_string(_PATHS[name])
    return kind


def describe_kind(name: str) -> dict[str, Any]:
    """Return a kind's title, summary and parameters, for the API and the command."""
    kind = find_kind(name)
    parameters = [
        {
            "name": one.name,
            "default": one.initial,
            "required": one.field.required and one.initial is None,
            "choices": [str(value) for value, _ in getattr(one.field, "choices", ()) if value],
            "description": one.help_text,
        }
        for one in kind.form()
    ]
    return {"kind": name, "title": kind.title, "summary": kind.summary, "parameters": parameters}

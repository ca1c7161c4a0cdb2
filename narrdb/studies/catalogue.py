"""Every kind of study, by name. Each is imported when it is needed, with its libraries."""

from importlib import import_module
from typing import Any

from analysis.errors import UserError
from narrdb.studies.kind import Kind

SUBJECTS = {
    "Semantic trajectories": ("arcs", "dialogue", "robustness", "space", "likeness", "similar"),
    "Emotion and story": ("dynamics", "voices", "shapes", "concept"),
    "Places and networks": ("places", "gcn"),
    "Classification": ("genre",),
}
NAMES = tuple(name for names in SUBJECTS.values() for name in names)


def find_kind(name: str) -> Kind:
    if name not in NAMES:
        raise UserError(f"There is no study {name[:50]!r}; choose from {', '.join(NAMES)}.")
    kind: Kind = import_module(f"narrdb.studies.kinds.{name}").KIND
    return kind


def described(name: str) -> dict[str, Any]:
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

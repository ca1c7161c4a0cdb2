"""Every kind of study, by name. Each is imported when it is needed, with its libraries."""

from typing import Any

from django.utils.module_loading import import_string

from analysis.errors import UserError
from narrdb.studies.kind import StudyKind

SUBJECTS = {
    "Semantic trajectories": ("arcs", "dialogue", "robustness", "space", "likeness", "similar"),
    "Emotion and story": ("dynamics", "voices", "shapes", "concept"),
    "Places and networks": ("places", "gcn"),
    "Classification": ("genre",),
}
_KINDS = {
    "arcs": "narrdb.axes.studies.arcs.KIND",
    "dialogue": "narrdb.axes.studies.dialogue.KIND",
    "robustness": "narrdb.axes.studies.robustness.KIND",
    "space": "narrdb.axes.studies.space.KIND",
    "likeness": "narrdb.axes.studies.likeness.KIND",
    "similar": "narrdb.axes.studies.similar.KIND",
    "dynamics": "narrdb.emotion.studies.dynamics.KIND",
    "voices": "narrdb.emotion.studies.voices.KIND",
    "shapes": "narrdb.emotion.studies.shapes.KIND",
    "concept": "narrdb.structure.study.KIND",
    "places": "narrdb.networks.places_study.KIND",
    "gcn": "narrdb.networks.gcn_study.KIND",
    "genre": "narrdb.genre.study.KIND",
}
NAMES = tuple(name for names in SUBJECTS.values() for name in names)


def find_kind(name: str) -> StudyKind:
    if name not in NAMES:
        raise UserError(f"There is no study {name[:50]!r}; choose from {', '.join(NAMES)}.")
    kind: StudyKind = import_string(_KINDS[name])
    return kind


def describe_kind(name: str) -> dict[str, Any]:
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

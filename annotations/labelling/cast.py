"""Derive the cast in force."""

from collections import defaultdict
from collections.abc import Iterable

from analysis.document.names import distinct, fold, unique_name
from annotations.labelling.cast_labels import CastLabels
from annotations.models import Book, Entity, Source
from annotations.rows import Changes


def apply_cast(book: Book) -> bool:
    """Bring every entity up to date. True if that changed a merge or a type."""
    labels = CastLabels(book)
    entities = list(Entity.objects.filter(book=book).order_by("pk"))
    before = [(entity.merged_into_id, entity.type) for entity in entities]
    changes = Changes(Entity)
    for entity in entities:
        is_wanted = entity.is_found or entity.is_in_script or entity.pk in labels.named
        merged_into = labels.merges.get(entity.pk)
        changes.set(
            entity,
            merged_into_id=merged_into,
            is_listed=is_wanted and not merged_into,
            type=labels.types.get(entity.pk, entity.model_type),
        )

    names = _names(entities, labels)
    absorbed = absorbed_by(entities)
    for entity in entities:
        group = [entity, *absorbed[entity.pk]]
        gender, verdict = labels.gender(entity.pk)
        narrates = any(one.model_is_narrator for one in group)
        changes.set(
            entity,
            name=names[entity.pk],
            aliases=_aliases(group, names, labels),
            gender=gender or entity.script_gender or entity.model_gender,
            gender_source=Source.SCRIPT if entity.script_gender and not gender else verdict.source,
            gender_disputed=verdict.disputed,
            is_narrator=entity.pk == labels.narrator_id if labels.narrator else narrates,
        )
    changes.save()
    return before != [(entity.merged_into_id, entity.type) for entity in entities]


def absorbed_by(entities: Iterable[Entity]) -> dict[int | None, list[Entity]]:
    """For each id, the entities that are merged into it."""
    absorbed = defaultdict(list)
    for entity in entities:
        absorbed[entity.merged_into_id].append(entity)
    return absorbed


def _names(entities: list[Entity], labels: CastLabels) -> dict[int, str]:
    """Undoing a merge can bring back a name that is taken by now. The later claim is numbered."""
    taken: set[str] = set()
    names = {}
    for entity in sorted(entities, key=lambda entity: entity.pk not in labels.names):
        label = labels.names.get(entity.pk)
        name = label.value if label else entity.original_name
        names[entity.pk] = unique_name(name, taken) if entity.is_listed else name
    return names


def _aliases(group: list[Entity], names: dict[int, str], labels: CastLabels) -> list[str]:
    own = group[0].pk
    found = [
        name
        for one in group
        for name in (names[one.pk], one.original_name, *one.model_aliases)
        if labels.alias_owners.get(fold(name), own) == own
    ]
    return distinct([names[own], *labels.aliases.get(own, ()), *found])[1:]

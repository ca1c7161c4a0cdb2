"""Give each character that a run found the stored row, id and name that they had before."""

from collections.abc import Sequence

from analysis.document.characters import DECIMALS, Character
from analysis.document.names import distinct, fold, unique_name
from annotations.bulk import Changes
from annotations.models import Book, Entity


def store_characters(book: Book, characters: Sequence[Character]) -> list[int]:
    """Store the characters and return their ids. The caller then puts the cast in force."""
    stored = list(Entity.objects.filter(book=book).order_by("pk"))
    matches = _match(characters, stored)
    taken = {fold(entity.name) for entity in matches.values()}
    added = {}
    for index, character in enumerate(characters):
        if index not in matches:
            name = unique_name(character.name, taken)
            added[index] = Entity(book=book, name=name, original_name=name, is_listed=False)
    Entity.objects.bulk_create(added.values())
    matches |= added

    changes = Changes(Entity)
    for index, character in enumerate(characters):
        entity, names = matches[index], distinct(character.found_as)
        if character.key is None:
            changes.set(
                entity,
                is_found=not character.is_in_reserve,
                model_type=character.type,
                anchor_names=names,
                anchor_is_narrator=character.is_narrator,
            )
        changes.set(
            entity,
            model_aliases=names,
            model_gender=character.gender,
            gender_confidence=round(character.gender_confidence, DECIMALS) or None,
            model_is_narrator=character.is_narrator,
            rank=character.rank,
        )
    for entity in set(stored) - set(matches.values()):
        if not entity.merged_into_id:
            changes.set(entity, is_found=False, model_is_narrator=False)
    changes.save()
    return [matches[index].pk for index in range(len(characters))]


def _match(characters: Sequence[Character], stored: list[Entity]) -> dict[int, Entity]:
    """By a label's key, then by the name, and then by the most names in common."""
    by_id = {entity.pk: entity for entity in stored}
    matches = {index: by_id[one.key] for index, one in enumerate(characters) if one.key}
    free = {entity.pk for entity in stored} - {entity.pk for entity in matches.values()}
    by_name: dict[str, list[Entity]] = {}
    for entity in stored:
        for key in {fold(name) for name in (entity.original_name, *entity.anchor_names)}:
            by_name.setdefault(key, []).append(entity)

    pairs = []
    for index, character in enumerate(characters):
        keys = {fold(name) for name in (character.name, *character.aliases)}
        for entity in {one for key in keys for one in by_name.get(key, ())}:
            name = fold(entity.original_name)
            shared = len(keys & set(map(fold, entity.anchor_names)))
            likeness = (name == fold(character.name), name in keys, entity.is_listed, shared)
            pairs.append((likeness, -index, -entity.pk))
    for _, index, pk in sorted(pairs, reverse=True):
        if -index not in matches and -pk in free:
            matches[-index] = by_id[-pk]
            free.remove(-pk)
    return matches

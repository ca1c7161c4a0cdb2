"""Give each character that a run found the stored row, id and name that they had before."""

from bisect import bisect_right
from collections.abc import Sequence

from analysis.document.characters import DECIMALS, Character
from analysis.document.names import distinct, fold, unique_name, unqualified
from analysis.readers.works import Story, works_of
from annotations.bulk import Changes
from annotations.models import Book, Entity
from narrdb.pipeline.segments import sections_of


def store_characters(book: Book, characters: Sequence[Character]) -> list[int]:
    """Store the characters and return their ids. The caller then puts the cast in force."""
    stored = list(Entity.objects.filter(book=book).order_by("pk"))
    matches = _match(characters, stored, works_of(sections_of(book), book.body))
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
                anchor_offsets=list(character.offsets),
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


def match_characters(book: Book, characters: Sequence[Character]) -> dict[int, Entity]:
    """Return by index the row that `store_characters` would give each character who has one."""
    stored = list(Entity.objects.filter(book=book).order_by("pk"))
    return _match(characters, stored, works_of(sections_of(book), book.body))


def _match(
    characters: Sequence[Character], stored: list[Entity], works: Sequence[Story]
) -> dict[int, Entity]:
    """By a label's key, then by the name, and then by the most names in common.

    In a collection, nobody takes the row of a namesake from another work.
    """

    def homes(offsets: Sequence[int]) -> set[int]:
        return {bisect_right(works, at, key=lambda work: work.span.start) for at in offsets}

    by_id = {entity.pk: entity for entity in stored}
    matches = {index: by_id[one.key] for index, one in enumerate(characters) if one.key}
    free = {entity.pk for entity in stored} - {entity.pk for entity in matches.values()}
    by_name: dict[str, list[Entity]] = {}
    for entity in stored:
        for key in _keys(entity.original_name, entity.anchor_names, in_collection=len(works) > 1):
            by_name.setdefault(key, []).append(entity)

    pairs = []
    for index, character in enumerate(characters):
        keys = _keys(character.name, character.aliases, in_collection=len(works) > 1)
        for entity in {one for key in keys for one in by_name.get(key, ())}:
            here, there = homes(character.offsets), homes(entity.anchor_offsets)
            if here and there and not here & there:
                continue
            name = fold(entity.original_name)
            shared = len(keys & set(map(fold, entity.anchor_names)))
            likeness = (name == fold(character.name), name in keys, entity.is_listed, shared)
            pairs.append((likeness, -index, -entity.pk))
    for _, index, pk in sorted(pairs, reverse=True):
        if -index not in matches and -pk in free:
            matches[-index] = by_id[-pk]
            free.remove(-pk)
    return matches


def _keys(name: str, others: Sequence[str], *, in_collection: bool) -> set[str]:
    """The title after a namesake's name changes with their work's, and so must not count."""
    return set(map(fold, (name, unqualified(name) if in_collection else name, *others)))

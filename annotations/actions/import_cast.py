"""Import a list of a book's characters: all of it, or none."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from analysis.characters.appellations import key_of
from analysis.names import fold
from annotations.actions.cast import record_merge
from annotations.actions.importers import find_or_add_annotator
from annotations.actions.recording import Recorder, recording
from annotations.labelling.cast_labels import CastLabels
from annotations.labelling.names import add_character
from annotations.models import Book, Character, Entity, Label
from annotations.sheets.cast import Member, read_cast


@dataclass
class ImportedCast:
    changed: int = 0
    unchanged: int = 0
    dropped: int = 0


def import_cast(book: Book, data: bytes, *, user: User | str) -> ImportedCast:
    """The file replaces any cast that this user imported before."""
    members = read_cast(data)
    with transaction.atomic(), recording(book, find_or_add_annotator(user)) as recorder:
        return record_cast(recorder, members)


def record_cast(recorder: Recorder, members: list[Member]) -> ImportedCast:
    result = ImportedCast()
    earlier = {row.entity_id: row for row in recorder.standing.filter(kind=Label.Kind.CAST)}
    labelled = CastLabels(recorder.book).named
    for member, matches in zip(members, _match(recorder.book, members), strict=True):
        entity, *others = matches or [add_character(recorder.book, member.name)]
        # The next rerun gathers the others anyway, unless a label holds them apart.
        for other in others:
            if other.pk in labelled:
                record_merge(recorder, other, entity)
        details = {"aliases": list(member.aliases), "gender": member.gender}
        before = earlier.pop(entity.pk, None)
        if before and (before.value, before.details) == (member.name, details):
            result.unchanged += 1
        else:
            recorder.on_cast(Label.Kind.CAST, entity, value=member.name, details=details)
            result.changed += 1
    for row in earlier.values():
        recorder.withdraw(row)
    result.dropped = len(earlier)
    return result


def _match(book: Book, members: list[Member]) -> list[list[Entity]]:
    """For each member, the stored characters who can only be that member, best first."""
    by_name = {fold(member.name): index for index, member in enumerate(members)}
    by_key = defaultdict(set)
    for index, member in enumerate(members):
        for name in (member.name, *member.aliases):
            by_key[key_of(name)].add(index)

    ranked: list[list[tuple[int, Entity]]] = [[] for _ in members]
    for character in Character.objects.filter(book=book).order_by("pk"):
        tests = (
            {by_name[key] for key in [fold(character.name)] if key in by_name},
            by_key[key_of(character.name)],
            {index for alias in character.aliases for index in by_key[key_of(alias)]},
        )
        strength, found = next(((n, found) for n, found in enumerate(tests) if found), (0, set()))
        if len(found) == 1:
            ranked[min(found)].append((strength, character))
    return [[one for _, one in sorted(matches, key=lambda pair: pair[0])] for matches in ranked]

"""The rows of an imported list of characters, and their matching to the stored ones."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from analysis.document.names import fold
from analysis.document.person_names import alias_key
from analysis.errors import UserError
from analysis.languages import profile_or_default
from annotations.character_names import add_character, clean_name
from annotations.kinds.merge import record_merge
from annotations.labelling.kind import CastKind, CurrentValues
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import Recorder
from annotations.models import Book, Character, Entity, Gender, Label

# The details of a merge that lasts only as long as the list which implied it.
_BY_THE_LIST = {"by_cast": True}


@dataclass(frozen=True)
class CastMember:
    """One row of a list of characters."""

    name: str
    aliases: tuple[str, ...]
    gender: str | None


@dataclass
class ImportedCast:
    """What became of the rows of a list of characters."""

    changed: int = 0
    unchanged: int = 0
    dropped: int = 0
    merged: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)


def record_cast(recorder: Recorder, members: list[CastMember]) -> ImportedCast:
    """Record a list of characters, in place of any that this person imported before."""
    recorder.describe(f"Imported a cast of {len(members)}")
    rows = recorder.standing.filter(kind=Label.Kind.CAST).select_related("entity")
    earlier = {fold(row.value): row for row in rows}
    same = [one for one in members if _says(earlier.get(fold(one.name)), one)]
    result = ImportedCast(changed=len(members) - len(same), unchanged=len(same))
    if len(same) == len(members) == len(earlier):
        return result

    for implied in recorder.standing.filter(kind=Label.Kind.MERGE, details=_BY_THE_LIST):
        recorder.withdraw(implied)
    for key in earlier.keys() - {fold(member.name) for member in members}:
        recorder.withdraw(earlier.pop(key))
        result.dropped += 1
    recorder.put_in_force()

    kept = {row.entity_id for row in earlier.values()}
    for member, (named, likely) in zip(members, _match(recorder.book, members, kept), strict=True):
        row = earlier.get(fold(member.name))
        entity = (row and row.entity) or next(iter(named + likely), None)
        if entity is None:
            entity = _revived(recorder.book, member.name)
            result.new.append(member.name)
        for other in named:
            if entity.pk not in (other.pk, other.merged_into_id) and entity.merged_into != other:
                record_merge(recorder, other, entity, details=_BY_THE_LIST)
                result.merged.append(other.name)
        if not _says(row, member):
            recorder.on_cast(Label.Kind.CAST, entity, value=member.name, details=_details(member))
    return result


class ImportedCastKind(CastKind):
    """One row of an imported cast: a name, with aliases and a gender as its details."""

    name = Label.Kind.CAST
    is_judgement = False
    api_forms = ()  # a cast comes whole, as a file
    tie_question = None

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        name = clean_name(said.value)
        aliases, gender = said.details.get("aliases", []), said.details.get("gender")
        are_names = isinstance(aliases, list) and all(isinstance(one, str) for one in aliases)
        if not are_names or gender not in (None, *Gender.values):
            raise UserError("The details of a cast's row are a list of aliases and a gender.")
        member = target.identified(said, "character")
        member = member or target.characters.find_or_add(said.character or name)
        details = {"aliases": list(map(clean_name, aliases)), "gender": gender}
        return [self.new(member, value=name, details=details)]

    def holds(self, label: Label, current: CurrentValues) -> bool:
        row = current.cast.members.get(current.after_merges(label.entity_id))
        return row is not None and (row.value, row.details) == (label.value, label.details)

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        entity = current.subject(label)
        listed = f"{entity} is {'still' if entity.is_listed else 'no longer'} in the cast."
        return self.describe_merged(label, current) or listed


KIND = ImportedCastKind()


def _details(member: CastMember) -> dict[str, Any]:
    return {"aliases": list(member.aliases), "gender": member.gender}


def _says(row: Label | None, member: CastMember) -> bool:
    return row is not None and (row.value, row.details) == (member.name, _details(member))


def _revived(book: Book, name: str) -> Entity:
    unlisted = book.entities.filter(name=name, is_listed=False, merged_into__isnull=True)
    mistaken = book.entities.filter(name=name, is_listed=True, labels=None, named_by=None)
    place = mistaken.exclude(type=Entity.Type.PER).first()
    return place or unlisted.first() or add_character(book, name)


def _match(
    book: Book, members: list[CastMember], taken: set[int | None]
) -> list[tuple[list[Entity], list[Entity]]]:
    """For each member, the stored characters whom it names, and those who share an alias."""
    by_name = {fold(member.name): index for index, member in enumerate(members)}
    by_key, grammar = defaultdict(set), profile_or_default(book.language).grammar
    for index, member in enumerate(members):
        for name in (member.name, *member.aliases):
            by_key[alias_key(name, grammar)].add(index)
    splits = Label.objects.counted().filter(book=book, kind=Label.Kind.ALIAS, entity__isnull=False)
    split_off = set(splits.values_list("value_entity", flat=True))

    matches: list[tuple[list[Entity], list[Entity]]] = [([], []) for _ in members]
    for character in Character.objects.filter(book=book).order_by("pk"):
        if character.pk in taken:
            continue
        # "The captain" may be any captain.
        proper = [
            alias
            for alias in character.aliases
            if alias[0].isupper() or (grammar.has_small_titles and not alias.islower())
        ]
        likely = {index for alias in proper for index in by_key[alias_key(alias, grammar)]}
        named = by_key[alias_key(character.name, grammar)]
        if fold(character.name) in by_name:
            matches[by_name[fold(character.name)]][0].insert(0, character)
        elif len(named or likely) == 1 and character.pk not in split_off:
            matches[min(named or likely)][0 if named else 1].append(character)
    return matches

"""Find this book's characters for the names in labels that come from elsewhere."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from analysis.document.names import fold
from analysis.errors import UserError
from annotations.exchange.statements import Identity
from annotations.labelling.names import add_character, clean_name, find_character, spellings
from annotations.models import Book, Entity
from annotations.spelling import plain


class Characters:
    def __init__(self, book: Book, identities: Iterable[Identity]) -> None:
        self._book = book
        stored = list(book.entities.order_by("pk"))
        self._before = [entity.pk for entity in stored]
        self._by_name: dict[str, Entity] = {}
        wanted = sorted(set(identities))
        matches = _match(wanted, stored)
        self.identified = {
            one: matches.get(one) or add_character(book, one.first_name) for one in wanted
        }

    def find(self, name: str) -> Entity | None:
        """As `find_character` does, but asking the database once for each name."""
        name = clean_name(name)
        if fold(name) not in self._by_name and (found := find_character(self._book, name)):
            self.call(found, name)
        return self._by_name.get(fold(name))

    def existing(self, name: str) -> Entity:
        if found := self.find(name):
            return found
        raise UserError(f"{self._book} has no character called {name!r}.")

    def find_or_add(self, name: str) -> Entity:
        return self.find(name) or self.add(name)

    def add(self, name: str) -> Entity:
        return self.call(add_character(self._book, clean_name(name)), name)

    def call(self, entity: Entity, name: str) -> Entity:
        """Let later rows use a name that is not in force yet."""
        self._by_name[fold(name)] = entity
        return entity

    def forget_names(self) -> None:
        """Labels that came into force may have changed whom a name means."""
        self._by_name.clear()

    def newcomers(self) -> list[str]:
        """Drop those added for a row that was overruled, and name the rest."""
        added = self._book.entities.exclude(pk__in=self._before).order_by("pk")
        unnamed = added.filter(labels__isnull=True, named_by__isnull=True)
        unnamed.exclude(pk__in=[one.pk for one in self.identified.values()]).delete()
        return [entity.name for entity in added.filter(is_listed=True)]


def _match(wanted: list[Identity], stored: list[Entity]) -> dict[Identity, Entity]:
    """One to one, the surest likeness first. A first name outlasts renaming and merging."""
    likenesses: list[tuple[Callable[[Identity], Hashable], Callable[[Entity], Iterable[Hashable]]]]
    likenesses = [
        (
            lambda one: (one.first_name, one.name),
            lambda entity: [(entity.original_name, entity.name)],
        ),
        (lambda one: fold(one.first_name), lambda entity: [fold(entity.original_name)]),
        (lambda one: fold(one.name), lambda entity: [fold(entity.name)]),
        (lambda one: fold(one.first_name), lambda entity: set(map(fold, entity.model_aliases))),
        (lambda one: fold(one.name), lambda entity: set(map(fold, entity.aliases))),
        (lambda one: plain(one.name), lambda entity: spellings(entity.name)),
    ]
    by_names_alone = 3  # the later likenesses are looser, and count only if one bears them
    free = {entity.pk: entity for entity in stored}
    matches: dict[Identity, Entity] = {}
    for rank, (key_of, keys_of) in enumerate(likenesses):
        bearers = defaultdict(list)
        for entity in free.values():
            for key in keys_of(entity):
                bearers[key].append(entity.pk)
        for one in wanted:
            able = [pk for pk in bearers[key_of(one)] if pk in free]
            if one not in matches and able and (rank < by_names_alone or len(able) == 1):
                matches[one] = free.pop(able[0])
    return matches

"""Alias resolution: decide which names belong to one person.

Sieves merge names from the most to the least telling: full names, given names, titled surnames,
bare surnames, and last those that share no word but are used as one person's are.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from analysis.characters.alias_evidence import AliasEvidence
from analysis.characters.aliases import Alias, AliasKind
from analysis.characters.people import Person, named_people, remaining
from analysis.document.language import Grammar
from analysis.document.person_names import OFFICES, is_nickname, titles_differ

# Two names of one person seldom stand in one sentence or speak to each other: in the training
# novels, about once in 50 shared scenes. Those of two people do so about once in 8.
_CONFLICT_RATE = 0.05
_EXCUSED_CONFLICTS = 1.0  # that a naming ("call me Ada") or a wrong tag explains
_SAME_WORDS = 2  # times the signs that it takes to part a short name from its full form
_RARE = 5  # mentions, below which the text shows too little to judge a name by its use
_MAIN_CAST = 60  # people who are compared with everybody, which keeps the work linear

# So many answers are enough. Fewer will do for a given name and a surname in so many scenes, as two
# people would have been seen together by then. Set on PDNC's training novels.
_MANY_ANSWERS, _FEW_ANSWERS, _MANY_SCENES = 4, 2, 20


def resolve_aliases(aliases: Sequence[Alias], pairs: AliasEvidence) -> list[Person]:
    """Cluster the personal names, and return the clusters, the most mentioned first."""
    people = named_people(aliases)
    sieves = _Sieves(people, pairs)
    sieves.join_full_names()
    sieves.join_given_names()
    sieves.join_surnames()
    sieves.join_nicknames()
    # Now that each person has more of their names, more of their company shows.
    sieves.join_surnames()
    sieves.join_by_use()
    return remaining(people)


def cannot_link(pairs: AliasEvidence, first: Person, second: Person) -> bool:
    """Return whether the book treats the two as different people."""
    if first.differs_in_gender(second) or first.is_elder != second.is_elder:
        return True
    apart = pairs.apart.between(first, second)
    allowed = _EXCUSED_CONFLICTS + pairs.vocatives.between(first, second) / 4
    if apart > allowed and (_is_short_for(first, second) or _is_short_for(second, first)):
        apart /= _SAME_WORDS
    if apart <= allowed:
        return False
    if _is_junior_to(first, second) or _is_junior_to(second, first):
        return True
    return apart > allowed + _CONFLICT_RATE * pairs.shared_scenes(first, second)


def merge_by_vocatives(people: list[Person], pairs: AliasEvidence) -> list[Person]:
    """Merge those who answer to each other's names and are never seen apart; return who is left.

    Call it last, when each person has all their names and epithets.
    """
    seen = [person for person in people if not person.is_only_heard]
    person_of = {each: person for person in seen for each in person.aliases}
    for person in reversed(seen):
        answers: dict[Person, float] = defaultdict(float)
        for table in (pairs.vocatives, pairs.vocatives_heard):
            for alias, weight in table.row(person).items():
                if (other := person_of.get(alias, person)) is not person:
                    answers[other] += weight
        best = max(answers, key=answers.__getitem__, default=None)
        if best and best.is_named and _are_one(person, best, answers[best], pairs):
            person_of |= dict.fromkeys(person.aliases, best)
            best.absorb(person)
    return remaining(people)


def _is_junior_to(junior: Person, senior: Person) -> bool:
    """Whether the narrator keeps saying "Mr. Tom Grey", as if to tell him from "Mr. Grey"."""
    if senior.givens or not senior.surnames.keys() & junior.surnames.keys():
        return False
    titles = senior.titles
    in_full = (e for e in junior.aliases if e.name.title in titles and len(e.name.parts) > 1)
    return sum(each.narrated for each in in_full) >= _RARE


def _is_short_for(short: Person, full: Person) -> bool:
    """Whether one is usually "Tom" and the other usually "Tom Grey"."""
    one, other = (max(each.aliases, key=len).name for each in (short, full))
    return not one.title and bool(one.parts) and set(one.parts) < set(other.parts)


class _Sieves:
    def __init__(self, people: list[Person], pairs: AliasEvidence) -> None:
        self.people, self.pairs, self.grammar = people, pairs, pairs.usage.grammar

    def join_full_names(self) -> None:
        """Join "Mr. Tom Grey", "Thomas Grey" and "Thomas Henry Grey"."""
        for namesakes in self._index(lambda person: person.surnames).values():
            full = [person for person in namesakes if person.givens]
            for position, person in enumerate(full):
                candidates = [
                    other
                    for other in full[:position]
                    if _share_given_name(person, other, self.grammar)
                    and not _ranks_differ(person, other)
                ]
                self._join(person, candidates)

    def join_given_names(self) -> None:
        """Join "Tom" and "Sir Thomas" to their full names."""
        for namesakes in self._index(lambda person: person.givens).values():
            short = [person for person in namesakes if not person.surnames]
            for person in sorted(short, key=lambda person: not person.titles):
                candidates = [
                    other
                    for other in namesakes
                    if (other.surnames or other.titles) and not _ranks_differ(person, other)
                ]
                self._join(person, candidates)

    def join_surnames(self) -> None:
        """Join "Miss Grey" to the right daughter, and "Grey" to the man."""
        for namesakes in self._index(lambda person: person.surnames).values():
            short = [person for person in namesakes if not person.givens]
            for person in short:
                if person.titles:
                    self._join(
                        person, [each for each in namesakes if self._may_be_meant(each, person)]
                    )
            for person in short:
                if person.aliases and not person.titles:
                    men = [other for other in namesakes if not other.is_female]
                    if not self._join(person, namesakes if person.is_female else men):
                        self._join(person, [other for other in namesakes if len(person) < _RARE])

    def join_nicknames(self) -> None:
        people = [person for person in remaining(self.people) if person.givens]
        common = people[:_MAIN_CAST]
        for person in reversed(people):
            candidates = [
                other
                for other in common
                if other is not person
                and _share_given_name(person, other, self.grammar)
                and not (person.has_surname and other.has_surname)
                and not _ranks_differ(person, other)
                and self._cooccur(person, other)
                # A narrator keeps to one of the two, so if both speak they are two people.
                and (
                    min(person.tagged, other.tagged) < 2
                    or self._support(person, other) > 2
                    or not self.pairs.apart.between(person, other)
                )
            ]
            self._join(person, candidates)

    def join_by_use(self) -> None:
        """Join a vocative to the one who answers it, if they are never seen apart."""
        person_of = {each: person for person in self.people for each in person.aliases}
        for person in reversed(remaining(self.people)):
            answers: dict[Person, float] = defaultdict(float)
            for table in (self.pairs.vocatives, self.pairs.coreferent):
                for alias, weight in table.row(person).items():
                    other = person_of.get(alias)
                    if other and other is not person:
                        answers[other] += weight
                    elif alias.kind is AliasKind.NARRATOR:
                        answers[person] += weight
            rivals = {
                other: weight
                for other, weight in answers.items()
                if other is person or not cannot_link(self.pairs, person, other)
            }
            other = max(rivals, key=rivals.__getitem__, default=person)
            moved = person.aliases
            if other is not person and self._answers_to(other, person, rivals):
                other.absorb(person)
                person_of |= dict.fromkeys(moved, other)

    def _answers_to(self, other: Person, name: Person, answers: dict[Person, float]) -> bool:
        weight = answers[other]
        if weight < 2.5 or weight < 0.6 * sum(answers.values()):
            return False
        if 2 * self.pairs.apart.between(name, other) > weight or _titles_differ(name, other):
            return False
        completes = not (name.has_given_name and other.has_given_name)
        completes &= not (name.has_surname and other.has_surname)
        is_nickname = 5 * name.narrated < len(name) and not name.has_surname and weight >= 4
        is_there = 2 * self.pairs.shared_scenes(name, other) >= min(len(name), len(other))
        return is_there and (completes or is_nickname)

    def _index(self, words: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
        namesakes = defaultdict(list)
        for person in remaining(self.people):
            for word in sorted(words(person)):
                namesakes[word].append(person)
        return namesakes

    def _may_be_meant(self, other: Person, titled: Person) -> bool:
        """Whether `other` may be the one whom a title and surname mean."""
        if other is titled or not other.aliases or not (other.givens or other.titles):
            return False
        if titled.titles & other.titles and (not other.givens or "mrs" in titled.titles):
            is_wife = any(given.startswith("mrs ") for given in other.givens)
            return not is_wife or min(len(other), len(titled)) < _RARE
        if _titles_differ(titled, other):
            # An officer or a doctor is now and then called plain "Mr.".
            titles = titled.titles | other.titles
            rarer, commoner = sorted((len(titled), len(other)))
            is_slip = 4 * rarer < commoner or self.grammar.varies_names
            is_slip &= titles <= OFFICES | {"mr"}
            return is_slip and self._cooccur(titled, other)
        if titled.titles & {"mrs", "lady"} and not titled.titles & other.titles and other.givens:
            # A woman known by her given name is more often the daughter than the wife.
            support = self._support(titled, other)
            if len(other) >= _RARE and support < 1 + self.pairs.apart.between(titled, other):
                return False
        return self._cooccur(titled, other)

    def _cooccur(self, first: Person, second: Person) -> bool:
        """Whether the two turn up in the same scenes, as one person's names do."""
        rarer = min(len(first), len(second))
        return rarer < _RARE or 6 * self.pairs.shared_scenes(first, second) >= rarer

    def _support(self, first: Person, second: Person) -> float:
        return self.pairs.vocatives.between(first, second) + self.pairs.coreferent.between(
            first, second
        )

    def _join(self, person: Person, candidates: Iterable[Person]) -> bool:
        """Merge the person into the likeliest of the candidates, if any can be the same."""
        if not person.aliases:
            return False
        possible = [
            other
            for other in candidates
            if other is not person and other.aliases and not cannot_link(self.pairs, person, other)
        ]
        if possible:
            max(possible, key=lambda other: self._similarity(person, other)).absorb(person)
        return bool(possible)

    def _similarity(self, person: Person, other: Person) -> tuple[float, int]:
        scenes = self.pairs.shared_scenes(person, other)
        unexplained = max(0, self.pairs.apart.between(person, other) - _EXCUSED_CONFLICTS)
        return scenes + 2 * self._support(person, other) - unexplained / _CONFLICT_RATE, len(other)


def _share_given_name(first: Person, second: Person, grammar: Grammar) -> bool:
    if first.givens.keys() & second.givens.keys():
        return True
    is_nickname_pair = any(
        is_nickname(one, other, grammar) or is_nickname(other, one, grammar)
        for one in first.givens
        for other in second.givens
    )
    # "Tom" is Sir Thomas's son.
    return is_nickname_pair and "sir" not in first.usual_titles ^ second.usual_titles


def _titles_differ(first: Person, second: Person) -> bool:
    ones, others = first.usual_titles, second.usual_titles
    return not ones & others and any(titles_differ(one, other) for one in ones for other in others)


def _ranks_differ(first: Person, second: Person) -> bool:
    """Whether one is "Sir Thomas" and the other "Mr. Thomas", or one "Miss" and one "Mrs."."""
    titles = first.usual_titles | second.usual_titles
    return _titles_differ(first, second) and not titles <= OFFICES | {"mr", "master"}


def _are_one(person: Person, other: Person, answers: float, pairs: AliasEvidence) -> bool:
    if (
        answers < _FEW_ANSWERS
        or person.differs_in_gender(other)
        or pairs.apart.between(person, other)
    ):
        return False
    if person.is_elder != other.is_elder or (person.has_surname and other.has_surname):
        return False
    if person.has_given_name and other.has_given_name:
        # One of them may be a nickname, which the narration does not use.
        return answers >= _MANY_ANSWERS and not (person.narrated and other.narrated)
    # "The girl" of one scene is not the girl of every other.
    if 2 * pairs.shared_scenes(person, other) < min(len(person), len(other)):
        return False
    is_complementary = person.has_given_name != other.has_given_name and person.is_named
    is_complementary &= person.has_surname != other.has_surname
    return answers >= _MANY_ANSWERS or (
        is_complementary and pairs.shared_scenes(person, other) >= _MANY_SCENES
    )

"""The words attached to a mention: what it does, what is done to it, what it is and has."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis.document.mentions import PER, Mentions
from analysis.document.words import DEPENDENCIES, DEPENDENCY, TAGS, Words

_LINKING = frozenset(("be", "seem", "become", "look", "feel", "grow", "appear", "remain"))
_DEPENDENTS = [DEPENDENCY[name] for name in ("amod", "acomp", "conj", "nsubj", "nsubjpass", "neg")]


class Attribute(NamedTuple):
    """A word attached to a mention. Its role is agent, patient, adjective or possession."""

    role: str
    word: int


def attributes(words: Words, mentions: Mentions) -> dict[int, list[Attribute]]:
    """Return the attributes in the dependency parse, by the index of each person's mention."""
    tree = _Tree(words)
    people = np.flatnonzero(mentions.types == PER).tolist()
    found = {mention: list(tree.attributes(int(mentions.heads[mention]))) for mention in people}
    return {mention: attached for mention, attached in found.items() if attached}


class _Tree:
    def __init__(self, words: Words) -> None:
        self.words = words
        self.heads: list[int] = words.heads.tolist()
        self.children: dict[tuple[int, str], list[int]] = defaultdict(list)
        for word in np.flatnonzero(np.isin(words.dependencies, _DEPENDENTS)).tolist():
            self.children[self.heads[word], self.relation(word)].append(word)

    def relation(self, word: int) -> str:
        return DEPENDENCIES[self.words.dependencies[word]]

    def below(self, word: int, *relations: str) -> list[int]:
        return [child for name in relations for child in self.children.get((word, name), ())]

    def is_a(self, word: int, tag: str) -> bool:
        return TAGS[self.words.tags[word]].startswith(tag)

    def attributes(self, head: int) -> Iterator[Attribute]:
        yield from self.adjectives(head, "amod")
        # In "Ada and Tom ran", Tom's part is Ada's.
        while self.relation(head) == "conj" and self.heads[head] < head:
            if self.is_a(self.heads[head], "VB"):
                return
            head = self.heads[head]
        relation, governor = self.relation(head), self.heads[head]
        if relation == "poss" and self.is_a(governor, "NN"):
            yield Attribute("possession", governor)
        elif relation == "pobj" and self.relation(governor) == "agent":
            yield Attribute("agent", self.heads[governor])
        elif relation == "agent" and self.is_a(governor, "VB"):
            yield Attribute("agent", governor)
        elif relation in ("dobj", "dative", "nsubjpass") and self.is_a(governor, "VB"):
            yield Attribute("patient", governor)
        elif relation == "nsubj":
            yield from self.predicates(governor)

    def predicates(self, verb: int) -> Iterator[Attribute]:
        """The verb and those that share its subject: "she rose and was angry"."""
        for one in self.coordinated(verb):
            if self.words.sense(one) in _LINKING and self.below(one, "acomp"):
                # Somebody who "was not happy" should not be counted as happy.
                if not self.below(one, "neg"):
                    yield from self.adjectives(one, "acomp")
            elif self.is_a(one, "VB") and self.words.sense(one) != "be":
                yield Attribute("agent", one)

    def adjectives(self, word: int, relation: str) -> Iterator[Attribute]:
        for first in self.below(word, relation):
            for one in self.coordinated(first):
                if self.is_a(one, "JJ"):
                    yield Attribute("adjective", one)

    def coordinated(self, word: int) -> list[int]:
        found = [word]
        for one in found:
            joined = self.below(one, "conj")
            found.extend(other for other in joined if not self.below(other, "nsubj", "nsubjpass"))
        return found

"""Pairwise evidence for alias resolution: signs that two aliases do or do not mean one person."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from analysis.characters.aliases import Alias, AliasKind
from analysis.characters.people import Person
from analysis.document.words import DEPENDENCY
from analysis.mentions.usage import MentionUsage

_SCENE = 400  # words within which two mentions count as being in one scene
_UNTAGGED = 0.6  # the weight of a speaker who is not tagged, but is likely
_LONGEST_LIST = 8  # mentions in one sentence that are compared, which keeps the work linear


class PairWeights:
    """Weights on ordered pairs of aliases, which can be summed over the aliases of people."""

    def __init__(self) -> None:
        self._rows: dict[Alias, dict[Alias, float]] = defaultdict(dict)

    def add(self, first: Alias, second: Alias, weight: float = 1.0) -> None:
        row = self._rows[first]
        row[second] = row.get(second, 0.0) + weight

    def row(self, person: Person) -> dict[Alias, float]:
        summed: dict[Alias, float] = defaultdict(float)
        for alias in person.aliases:
            for other, weight in self._rows[alias].items():
                summed[other] += weight
        return summed

    def towards(self, first: Person, second: Person) -> float:
        rows = [self._rows[alias] for alias in first.aliases]
        return sum(row.get(other, 0.0) for row in rows for other in second.aliases)

    def between(self, first: Person, second: Person) -> float:
        return self.towards(first, second) + self.towards(second, first)


class AliasEvidence:
    """Weights on pairs of aliases, from sentences, speech tags, vocatives and coreference links."""

    def __init__(self, usage: MentionUsage, aliases: Sequence[Alias]) -> None:
        self.usage = usage
        self.alias_of = {mention: each for each in aliases for mention in each.mentions}
        # From a vocative to the speaker of the turn before or after.
        self.vocatives = PairWeights()
        self.vocatives_heard = PairWeights()  # the same, the other way round
        self.calls: list[tuple[int, Alias, float]] = []  # the same again, by the vocative's mention
        # From a mention to the name that the coreference model leads back to.
        self.coreferent = PairWeights()
        # Both stand in one sentence, or one speaks to or of the other.
        self.apart = PairWeights()
        # Two tags with one reply between them, which are mostly one speaker's.
        self.alternating = PairWeights()
        self._read_sentences()
        self._read_replies()
        self._read_spoken_names(self._read_links())

    def shared_scenes(self, first: Person, second: Person) -> int:
        """Count the rarer person's mentions that lie near one of the other's."""
        return self.near(*sorted((first, second), key=len))

    def near(self, person: Person, other: Person) -> int:
        """Count the person's mentions that lie near one of the other's."""
        firsts = self.usage.evidence.mentions.firsts
        own, others = firsts[person.mentions], firsts[other.mentions]
        reach = np.searchsorted(others, own + _SCENE) - np.searchsorted(others, own - _SCENE)
        return int(np.count_nonzero(reach))

    def _read_sentences(self) -> None:
        usage = self.usage
        roles = usage.evidence.words.dependencies
        sentences = defaultdict(list)
        parted = usage.lower if usage.grammar.varies_names else ()
        semicolons = [at for at, word in enumerate(parted) if word == ";"]
        for mention in sorted(self.alias_of):
            clause = bisect_right(semicolons, usage.firsts[mention])
            sentences[usage.sentences[mention], clause, usage.turns[mention]].append(mention)
        for members in sentences.values():
            for first, second in combinations(members[:_LONGEST_LIST], 2):
                is_nested = usage.firsts[second] <= usage.lasts[first]
                renames = roles[usage.heads[second]] in (DEPENDENCY["appos"], DEPENDENCY["attr"])
                both_vocative = usage.is_vocative[first] and usage.is_vocative[second]
                if renames and usage.firsts[second] - usage.lasts[first] == 2:
                    self.coreferent.add(self.alias_of[second], self.alias_of[first])
                    self.coreferent.add(self.alias_of[first], self.alias_of[second])
                elif not (is_nested or renames or both_vocative):
                    is_listed = usage.lower[usage.firsts[second] - 1] in ("and", "or", "nor")
                    self.apart.add(self.alias_of[first], self.alias_of[second], 1 + is_listed / 2)

    def _read_replies(self) -> None:
        usage = self.usage
        speakers = [self.alias_of.get(subject) for subject in usage.subjects]
        for turn, speaker in enumerate(speakers):
            if speaker and usage.is_reply[turn]:
                if before := speakers[turn - 1]:
                    self.apart.add(before, speaker, 1.5)
                if usage.is_reply[turn - 1] and (earlier := speakers[turn - 2]):
                    self.alternating.add(earlier, speaker)
                    self.alternating.add(speaker, earlier)
                    # A narrator varies a name with epithets, but seldom with another name.
                    is_varied = (
                        earlier.is_epithet or speaker.is_epithet or usage.grammar.varies_names
                    )
                    if not (before or is_varied):
                        self.apart.add(earlier, speaker, 0.3)

    def _read_spoken_names(self, names: dict[int, tuple[Alias, float]]) -> None:
        usage = self.usage
        likely = self._likely_speakers(names)
        for mention, alias in self.alias_of.items():
            turn = usage.turns[mention]
            if turn < 0 or alias.kind is not AliasKind.NAME:
                continue
            if speaker := self.alias_of.get(usage.subjects[turn]):
                self.apart.add(alias, speaker, 1.5 if usage.is_vocative[mention] else 0.75)
            if usage.is_vocative[mention]:
                for neighbour in usage.neighbours(turn):
                    if neighbour in likely:
                        hearer, weight = likely[neighbour]
                        self.vocatives.add(alias, hearer, weight)
                        self.vocatives_heard.add(hearer, alias, weight)
                        self.calls.append((mention, hearer, weight))

    def _likely_speakers(
        self, names: dict[int, tuple[Alias, float]]
    ) -> dict[int, tuple[Alias, float]]:
        """A rough speaker for as many turns as possible, with the weight that it deserves."""
        usage = self.usage
        roles = usage.evidence.words.dependencies
        actors: dict[int, Alias] = {}
        for mention, (name, _) in names.items():
            if usage.turns[mention] < 0 and roles[usage.heads[mention]] == DEPENDENCY["nsubj"]:
                actors.setdefault(usage.paragraphs[mention], name)
        likely = {}
        for turn, subject in enumerate(usage.subjects):
            if subject in self.alias_of:
                likely[turn] = self.alias_of[subject], 1.0
            elif subject in names:
                likely[turn] = names[subject]
            elif subject < 0 and usage.openings[turn] in actors:
                likely[turn] = actors[usage.openings[turn]], _UNTAGGED
        # Two speakers take turns.
        for turn, (speaker, weight) in list(likely.items()):
            for middle in usage.neighbours(turn):
                if (other := 2 * middle - turn) in usage.neighbours(middle):
                    likely.setdefault(other, (speaker, weight * _UNTAGGED))
        return likely

    def _read_links(self) -> dict[int, tuple[Alias, float]]:
        """For each mention, the latest name in its chain of likeliest antecedents, if any."""
        links = self.usage.evidence.links
        names: dict[int, tuple[Alias, float]] = {}
        best = zip(
            links.antecedents[:, 0].tolist(), links.probabilities[:, 0].tolist(), strict=True
        )
        for mention, (antecedent, probability) in enumerate(best):
            own = self.alias_of.get(mention)
            if antecedent in names:
                name, reached = names[antecedent]
                names[mention] = name, reached * probability
                if own:
                    self.coreferent.add(own, name, reached * probability)
            if own and own.kind is not AliasKind.DESCRIPTION:
                names[mention] = own, 1.0
        return names

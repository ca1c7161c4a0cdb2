"""Detect changes of narrator, with a sequence model over passages and the Viterbi algorithm.

Its states are the people who may narrate, an "I" whom the text does not name, and nobody. Each
passage scores each state, in log-odds, and a change costs more the less the text marks one there.
States that the best path does not bear out are then joined or dropped, and it is found again.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from analysis.characters.alias_evidence import AliasEvidence
from analysis.characters.aliases import AliasKind
from analysis.characters.gender import titles_said_to
from analysis.characters.narration_cues import Boundary, PassageReader, share_name
from analysis.characters.people import Person
from analysis.document.turns import Indices
from analysis.document.words import SUBJECTS
from analysis.mentions.usage import MentionUsage

Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]

_COSTS = {
    Boundary.HEADING: 0.0,
    Boundary.ANNOUNCED_STORY: 1.5,
    Boundary.LETTER: 2.0,
    Boundary.PART: 3.0,
    Boundary.TAKEOVER: 3.5,
    Boundary.SECTION: 5.0,
    Boundary.BREAK: 5.5,
}
_AGAIN = 0.4  # the share of these, between narrators who are known to change with no heading
# For the one whom a heading or a signature names, and for each later passage under that heading.
_HEADED, _TITLED, _SIGNED, _STILL_HEADED = 14.0, 4.0, 10.0, 1.5
_ANSWER = 1.5  # for a name that "I" answers to
_UNANSWERED = 0.3  # the share of that for one that is called, and that nobody answers to
# Against one whom the narration names: as a speaker, as another subject, or in any other way.
_TAGGED, _ACTING, _NAMED = 2.0, 1.0, 0.4
_MISGENDERED = 1.0  # against a woman for each "sir" that "I" answers to, and likewise for a man
_MOST = 15.0  # that names give or take in one passage, as they are not independent
_LEAST_ANSWERS, _MANY_ANSWERS = 2.0, 15.0
_SELDOM = 0.25  # the share of their own passages that may seem to tell of a narrator
# Narration in the first person has "I" or "me" once in 30 words, and an author's once in 3,000.
_FIRST_PERSON_RATE = 0.002
# Nobody narrates only where "I" is so many times rarer than elsewhere, in this share of the book.
_RARER, _THIRD_PERSON_SHARE = 25, 0.1
# Less than this, in words and as a share of the book, is a letter that the narrator quotes.
_LEAST_WORDS, _LEAST_SHARE = 1500, 0.1
CORRESPONDENCE = 3  # letters, from which somebody is taken to write nothing else
_TIE = 0.001  # with no sign of anybody, nobody is predicted
_COURTESIES = (["my", "lady"], ["my", "lord"])  # which an author says too
_WORDS_PER_SLIP = 5000  # of a narrator's, for each time that they seem to tell of themselves
_FRAME = 0.25  # the share of a book that an introduction to its story may take
_UNNAMED, _NOBODY = -2, -1  # the last two states


@dataclass(eq=False)
class Voice:
    """One narrator, with the people whom alias resolution made of their names."""

    people: list[Person] = field(default_factory=list)
    is_headed: bool = False  # named by a heading or a signature


class NarratorModel:
    """Holds each passage's evidence, and finds each passage's narrator.

    `takes_part` says whether the book as a whole has an "I" who is somebody in the story.
    """

    def __init__(
        self,
        reader: PassageReader,
        people: Sequence[Person],
        pairs: AliasEvidence,
        first_person: Sequence[int],
        *,
        takes_part: bool,
    ) -> None:
        usage, passages = pairs.usage, reader.passages
        words, mentions = usage.evidence.words, usage.evidence.mentions
        self._passages, self._takes_part = passages, takes_part
        self._column = {person: at for at, person in enumerate(people)}
        edges = np.append(
            np.searchsorted(words.starts, [one.start for one in passages]), len(words)
        )
        self._sizes = np.diff(edges)  # in words
        self._narrated = np.diff(np.append(0, reader.is_narrated.cumsum())[edges])
        place = np.searchsorted(edges, mentions.heads, "right") - 1
        who = np.full(len(mentions), -1)
        for person, at in self._column.items():
            who[person.mentions] = at

        is_narrated = reader.is_narrated[mentions.heads]
        is_i = np.zeros(len(mentions) + 1, dtype=bool)
        for mention in first_person:
            head = usage.heads[mention]
            is_i[mention] = is_narrated[mention] and usage.lower[head : head + 2] not in _COURTESIES
        self._first_person = np.bincount(place, is_i[:-1], len(passages))
        is_own_turn = is_i[usage.tags.subjects]
        # For each passage, how much more often "I" answers to "madam" than to "sir".
        self._as_woman = np.zeros(len(passages))
        for mention, said in titles_said_to(is_own_turn, pairs) if is_own_turn.any() else ():
            self._as_woman[place[mention]] += 2 * said - 1
        is_vocative = np.array(usage.is_vocative, dtype=bool)
        is_said = is_vocative & np.append(is_own_turn, False)[usage.layout.turn_of[mentions.heads]]
        named = _third_person(usage, is_narrated & (who >= 0)) + _ACTING * is_said
        answers = _answers(pairs, is_vocative) * ~is_said * ~reader.is_told[mentions.heads]
        # Passages x people. The last column takes the mentions of nobody.
        self._named, self._answers = np.zeros((2, len(passages), len(people) + 1))
        np.add.at(self._named, (place, who), named)
        np.add.at(self._answers, (place, who), answers)

        headed = {one.writer for one in passages if one.is_sure} | {one.signer for one in passages}
        titled = {one.writer for one in passages}
        answered = np.maximum(self._answers - self._named, 0).sum(axis=0) >= _LEAST_ANSWERS
        self._voices = [
            Voice([person], person in headed)
            for person, at in self._column.items()
            if person in headed or person in titled or answered[at]
        ]
        self._ruled_out: list[int] = []  # of `_UNNAMED` and `_NOBODY`
        self._where: dict[Voice, Mask] = {}  # the passages of each voice that has any

    def narrators(self) -> list[Voice | None]:
        """Return each passage's narrator, or None where it is told in the third person."""
        path = self._decode()
        while (
            self._join_names() or self._drop_voice() or self._join_voices() or self._rule_out(path)
        ):
            path = self._decode()
        self._voices = list(self._where)
        # Now that the narrators are known, less shows a change from one of them to another.
        headed = {one.writer for one in self._passages if one.is_sure}
        alternating: list[Voice | None] = [
            voice
            for voice, inside in self._where.items()
            if headed.isdisjoint(voice.people) and self._support(voice, inside) >= _LEAST_ANSWERS
        ]
        rate = _FIRST_PERSON_RATE
        if _NOBODY in path and not self._is_compiled():
            alternating = [*self._voices, None]
            rate = max(rate, _SELDOM * self._rate(path != _NOBODY))
        states = self._decode(alternating if len(alternating) > 1 else (), rate).tolist()

        found: list[Voice | None] = []
        unnamed = current = Voice()
        for at, (state, passage) in enumerate(zip(states, self._passages, strict=True)):
            if passage.is_anonymous or states[at - 1] != state:
                current = Voice() if passage.is_anonymous and self._is_compiled() else unnamed
            found.append(self._voices[state] if state >= 0 else {_UNNAMED: current}.get(state))
        frame = self._opening_frame(found)
        found[:frame] = [Voice()] * frame
        for story in self._enclosed_stories(found):
            found[story] = [Voice()] * (story.stop - story.start)
        return found

    def _decode(
        self, alternating: Sequence[Voice | None] = (), rate: float = _FIRST_PERSON_RATE
    ) -> Indices:
        """Each passage's state: an index into the voices, `_UNNAMED` or `_NOBODY`."""
        voices = self._voices
        scores = np.zeros((len(self._passages), len(voices) + 2))
        for at, voice in enumerate(voices):
            answers, named = self._evidence(voice)
            leaning = int(voice.people[0].is_female) - int(voice.people[0].is_male)
            misgendered = _MISGENDERED * np.minimum(leaning * self._as_woman, 0)
            scores[:, at] = (_ANSWER * answers - named + misgendered).clip(-_MOST, _MOST)
        self._add_headings(scores)
        ratio = (self._first_person + 0.5) / (rate * self._narrated + 0.5)
        scores[:, _NOBODY] -= np.log(ratio).clip(-1.5, 1.5) * np.sqrt(self._narrated) / 4
        scores[:, _UNNAMED] += _TIE
        scores[:, self._ruled_out] = -np.inf
        ease = [_AGAIN if voice in alternating else 1 for voice in (*voices, Voice(), None)]
        costs = np.outer([_COSTS[one.boundary] for one in self._passages], ease)
        path = _viterbi(scores, costs)
        self._where = {voices[at]: path == at for at in np.unique(path) if at < len(voices)}
        return np.where(path < len(voices), path, path - len(voices) - 2)

    def _add_headings(self, scores: Scores) -> None:
        """Add what headings and signatures say, of their own passage and of those after it."""
        state: dict[Person | None, int] = {
            person: at for at, voice in enumerate(self._voices) for person in voice.people
        }
        unheaded = [at for at, voice in enumerate(self._voices) if not voice.is_headed]
        signatures = Counter(one.signer for one in self._passages)
        is_compiled, is_under, headed, signer = self._is_compiled(), False, None, None
        for row, passage in zip(scores, self._passages, strict=True):
            # In a section that a heading gives to its writer, answers alone make no other narrator.
            if is_under := passage.is_sure or (is_under and not passage.opens_section):
                row[unheaded] = row[unheaded].clip(max=_STILL_HEADED)
            if passage.is_anonymous and is_compiled:
                row[[_UNNAMED, _NOBODY]] += _HEADED
                headed = None
            elif (writer := state.get(passage.writer)) is not None:
                row[writer] += _HEADED if passage.is_sure else _TITLED
                headed = writer if passage.is_sure else headed
            elif passage.boundary in (Boundary.ANNOUNCED_STORY, Boundary.PART):
                headed = None
            elif headed is not None:
                row[headed] += _STILL_HEADED
            if signer is not None and passage.has_prose and not passage.is_letter:
                row[signer] -= _COSTS[Boundary.TAKEOVER]
            if (signer := state.get(passage.signer)) is not None:
                row[signer] += _SIGNED
                headed, signer = (None, None) if headed == signer else (headed, signer)
                # What follows a correspondent's signature is only a postscript.
                signer = None if signatures[passage.signer] >= CORRESPONDENCE else signer

    def _join_names(self) -> bool:
        """Give a narrator the other names that "I" answers to, and return whether any."""
        for voice in sorted(self._where, key=self._size, reverse=True):
            others = self._other_names(voice)
            for other in others:
                self._absorb(voice, other)
            if others:
                return True
        return False

    def _other_names(self, voice: Voice) -> list[Voice]:
        answers, named = self._evidence(voice)
        signs = self._marks(voice) | (answers > named)
        # The ends of a run may be another narrator's, so only what lies between its signs counts.
        sure = np.zeros_like(signs)
        for run in _runs(self._where[voice]):
            if len(marked := run[signs[run]]):
                sure[marked[0] : marked[-1] + 1] = True
        answers, named = self._answers[sure].sum(axis=0), self._named[sure].sum(axis=0)
        is_seen = (self._named > self._answers)[sure].sum(axis=0) > _SELDOM * sure.sum()
        voice_of = {person: one for one in self._voices for person in one.people}
        found: dict[Voice, None] = {}
        for person, at in self._column.items():
            if not answers[at] or is_seen[at] or person in voice.people:
                continue
            other = voice_of.get(person) or Voice([person])
            is_answered = answers[at] >= max(_LEAST_ANSWERS, 2 * named[at]) and not other.is_headed
            is_apart = other in self._where and self._is_seen(voice, self._where[other])
            if (is_answered or _share_name(voice, other)) and not (
                is_apart or _differ(voice, other)
            ):
                found[other] = None
        return list(found)

    def _drop_voice(self) -> bool:
        """Drop the weakest narrator whom the text does not bear out, and return whether any was."""
        doubtful = [voice for voice in self._where if self._is_doubtful(voice)]
        if doubtful:
            self._voices.remove(min(doubtful, key=lambda one: self._support(one, self._where[one])))
        return bool(doubtful)

    def _is_doubtful(self, voice: Voice) -> bool:
        inside = self._where[voice]
        support, few = (
            self._support(voice, inside),
            _FIRST_PERSON_RATE * self._narrated[inside].sum(),
        )
        if -support > 2 * _TAGGED + few:
            return True
        if not self._takes_part and self._first_person[inside].sum() <= 1 + few:
            return True
        own = [self._passages[at] for at in np.flatnonzero(inside & self._marks(voice))]
        if any(one.is_sure and one.writer in voice.people for one in own):
            return False
        longest = max(self._sizes[run].sum() for run in _runs(inside))
        is_short = bool(longest < min(_LEAST_WORDS, _LEAST_SHARE * self._sizes.sum()))
        if any(one.signer in voice.people for one in own):
            is_letter = [bool(one.signer or one.is_letter) for one in self._passages]
            return is_short and 2 * self._sizes[is_letter].sum() < self._sizes.sum()
        # One who tells of them elsewhere may as well narrate these passages too.
        entry = self._passages[int(inside.argmax())].boundary
        is_announced = entry in (Boundary.ANNOUNCED_STORY, Boundary.TAKEOVER)
        is_spare = any(
            self._is_seen(voice, its)
            and not self._is_seen(other, inside)
            and not (support >= min(_MANY_ANSWERS, few + _LEAST_ANSWERS) and _differ(voice, other))
            and not (is_announced and self._support(other, inside) <= 0)
            and not (other.is_headed and self._size(other) < self._size(voice))
            for other, its in self._where.items()
        )
        return is_short or is_spare or support + _TITLED * bool(own) < _LEAST_ANSWERS

    def _join_voices(self) -> bool:
        """Make one of two narrators whom nothing tells apart, and return whether there were any."""
        for (first, ones), (second, others) in combinations(self._where.items(), 2):
            is_seen = self._is_seen(first, others) or self._is_seen(second, ones)
            is_headed = (first.is_headed or second.is_headed) and not _share_name(first, second)
            if not (is_seen or is_headed or _differ(first, second)):
                self._absorb(first, second)
                return True
        return False

    def _rule_out(self, path: Indices) -> bool:
        """Rule out nobody or the unnamed "I" if the book has no need of them; return whether."""
        is_third, is_unnamed = path == _NOBODY, path == _UNNAMED
        if self._takes_part and 0 < is_third.sum() < len(path) and not self._is_compiled():
            is_ample = self._sizes[is_third].sum() >= _THIRD_PERSON_SHARE * self._sizes.sum()
            if not is_ample or _RARER * self._rate(is_third) > self._rate(~is_third):
                self._ruled_out.append(_NOBODY)
                return True
        is_other = any(self._is_seen(voice, is_unnamed) for voice in self._where)
        is_other |= not self._where or self._is_compiled()
        if is_unnamed.any() and not (is_other and self._takes_part):
            self._ruled_out.append(_UNNAMED)
            return True
        return False

    def _opening_frame(self, voices: Sequence[Voice | None]) -> int:
        """How many passages introduce a story, and belong to an "I" whose company never returns."""
        if (voice := voices[0]) is None:
            return 0
        answers, named = self._evidence(voice)
        is_own = self._marks(voice) | (answers - named >= 1)
        is_late = self._sizes.cumsum() > _FRAME * self._sizes.sum()
        for at in range(1, len(voices)):
            if voices[at] is not voice or is_own[at - 1] or is_late[at - 1]:
                break
            if self._passages[at].boundary is Boundary.ANNOUNCED_STORY:
                before, after = (part[:, :-1].sum(axis=0) for part in np.split(self._named, [at]))
                if before.sum() > max(_MOST, np.minimum(before, after).sum() / _SELDOM):
                    return at
        return 0

    def _enclosed_stories(self, voices: Sequence[Voice | None]) -> Iterator[slice]:
        """The chapters that a letter announces, and that show no sign of being its writer's."""
        passages = self._passages
        for at, (passage, voice) in enumerate(zip(passages, voices, strict=True)):
            is_story = passage.boundary is Boundary.ANNOUNCED_STORY and passage.opens_part
            if not (
                is_story and voice and any(one.signer in voice.people for one in passages[:at])
            ):
                continue
            is_over = self._marks(voice) | [one.is_letter for one in passages]
            is_over |= [one is not voice for one in voices]
            end = at + int(np.append(is_over[at:], True).argmax())
            inside = np.isin(range(len(passages)), range(at, end))
            if self._support(voice, inside) < 1:
                yield slice(at, end)

    def _absorb(self, voice: Voice, other: Voice) -> None:
        voice.people += other.people
        voice.is_headed |= other.is_headed
        self._voices = [one for one in self._voices if one is not other]

    def _evidence(self, voice: Voice) -> tuple[Scores, Scores]:
        """For each passage, how much their names are answered to, and how much narrated."""
        columns = [self._column[person] for person in voice.people]
        return self._answers[:, columns].sum(axis=1), self._named[:, columns].sum(axis=1)

    def _marks(self, voice: Voice) -> Mask:
        """The passages whose heading or signature names them."""
        people = voice.people
        return np.array([one.writer in people or one.signer in people for one in self._passages])

    def _support(self, voice: Voice, inside: Mask) -> float:
        return float(np.subtract(*self._evidence(voice))[inside].sum())

    def _is_seen(self, voice: Voice, inside: Mask) -> bool:
        """Whether these passages tell of them in the third person."""
        slips = 2 * _ACTING + self._narrated[inside].sum() / _WORDS_PER_SLIP
        return bool(-self._support(voice, inside) > slips)

    def _rate(self, inside: Mask) -> float:
        """The share of these passages' narration that is "I", "me" or "my"."""
        return float(self._first_person[inside].sum() / max(1, self._narrated[inside].sum()))

    def _size(self, voice: Voice) -> int:
        return int(self._sizes[self._where[voice]].sum())

    def _is_compiled(self) -> bool:
        """Whether the book is made of documents whose headings name several writers."""
        writers = {one.writer for one in self._passages if one.is_sure}
        return sum(not writers.isdisjoint(voice.people) for voice in self._voices) > 1


def _third_person(usage: MentionUsage, is_narrated_name: Mask) -> Scores:
    """For each mention, how much it tells against its being the narrator's name."""
    roles = usage.evidence.words.dependencies[usage.evidence.mentions.heads]
    weights = np.where(np.isin(roles, SUBJECTS), _ACTING, _NAMED)
    weights[usage.tags.subjects[usage.tags.subjects >= 0]] = _TAGGED
    for mention in np.flatnonzero(is_narrated_name).tolist():
        # A letter's "your Ada" is its writer.
        if "your" in usage.lower[max(0, usage.firsts[mention] - 2) : usage.heads[mention]]:
            weights[mention] = 0
    return np.where(is_narrated_name, weights, 0)


def _answers(pairs: AliasEvidence, is_vocative: Mask) -> Scores:
    """For each mention, how surely it is a vocative that "I" answers to."""
    weights = _UNANSWERED * is_vocative
    weights[[mention for mention, _, _ in pairs.calls]] = 0
    for mention, hearer, weight in pairs.calls:
        weights[mention] += weight * (hearer.kind is AliasKind.NARRATOR)
    return np.minimum(weights, 1, dtype=np.float64)


def _runs(inside: Mask) -> list[Indices]:
    """The indices of each unbroken run of true values."""
    indices = np.flatnonzero(inside)
    return np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1)


def _differ(first: Voice, second: Voice) -> bool:
    """Whether they are of different genders."""
    return first.people[0].differs_in_gender(second.people[0])


def _share_name(first: Voice, second: Voice) -> bool:
    return any(share_name(one, other) for one in first.people for other in second.people)


def _viterbi(scores: Scores, costs: Scores) -> Indices:
    """The states with the highest sum of scores, less the costs of changing to them."""
    totals = np.zeros_like(scores)
    totals[0] = scores[0]
    for row in range(1, len(scores)):
        totals[row] = scores[row] + np.maximum(totals[row - 1], totals[row - 1].max() - costs[row])
    path = np.full(len(scores), totals[-1].argmax())
    for row in range(len(scores) - 1, 0, -1):
        before = totals[row - 1]
        stays = before[path[row]] >= before.max() - costs[row, path[row]]
        path[row - 1] = path[row] if stays else before.argmax()
    return path

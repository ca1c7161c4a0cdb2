"""Windows: runs of turns, with their candidate speakers and each candidate's features."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Floats
from analysis.document.turns import Indices
from analysis.speakers.clues import Clues
from analysis.speakers.features import Dialogue
from analysis.speakers.timeline import FAR, Sightings, Timeline
from analysis.speakers.voices import VOICE_FEATURES, SpeakerLanguageModel, Voices

WINDOW_TURNS = 48
PAIR_FEATURES = 48
_NARRATOR_TRAIT = 4  # where among the traits the trained weights expect it
_CANDIDATES = 14  # besides those whom a label or a tag in the window names
# A cast is taken to be whole if it holds this share of the speakers whom tags name.
_WHOLE_CAST = 0.9


@dataclass(frozen=True)
class Window:
    """The model's input for one run of turns."""

    turns: range
    candidates: Indices
    labelled: Indices
    priors: Floats  # candidates x turns
    stay_priors: Floats  # for each turn
    turn_features: Indices
    turn_states: Floats  # turns x TURN_STATES
    tag_kinds: Indices  # see `Clues`
    pair_features: Floats  # candidates x turns x PAIR_FEATURES
    clue_features: Floats  # likewise
    voice_features: Floats  # likewise; zeros until there is a first estimate of the speakers
    femaleness: Floats  # of each candidate
    context_features: Indices
    context_mentions: Indices
    mention_states: NDArray[np.float16]  # of the whole book
    context_turns: Indices  # counted from the window's first
    context_genders: Floats  # context mentions x 2: how far each is feminine, and masculine
    # Rows of mention and candidate, with the probability that the one refers to the other.
    references: Indices
    reference_probabilities: Floats

    def with_voices(self, voices: Voices | None) -> "Window":
        if voices is None:
            return self
        return replace(self, voice_features=voices.features(self.turns, self.candidates))


class WindowMaker:
    """Indexes a whole book once, and then builds the window for any run of turns."""

    def __init__(self, dialogue: Dialogue, labelled: Indices) -> None:
        """`labelled` has each turn's character where people have given it, and otherwise -1."""
        self.dialogue, self.labelled = dialogue, labelled
        self.everyone = np.arange(len(dialogue.cast.characters))
        self.is_person = np.array([one.is_person for one in dialogue.cast.characters])
        self.sightings = Sightings(dialogue)
        self.labels = Timeline(labelled, np.arange(len(labelled)))
        self.clues = Clues(dialogue, self.sightings)
        known = np.where(labelled >= 0, labelled, dialogue.tagged)
        self.language_model = SpeakerLanguageModel(dialogue.speech, known, len(self.everyone))
        self.traits = self._traits()
        # Where labels keep overruling a tag's name, that name is somebody else's.
        both = (labelled >= 0) & (dialogue.tagged >= 0)
        self.overruled = Timeline(labelled[both], dialogue.tagged[both])
        self.checked = np.bincount(dialogue.tagged[both], minlength=len(self.everyone) + 1)

    def with_labels(self, labels: Mapping[int, int]) -> "WindowMaker":
        """Return a maker that sees these labels too, but keeps its statistics of the whole book."""
        maker, labelled = copy(self), self.labelled.copy()
        labelled[list(labels)] = list(labels.values())
        maker.labelled, maker.labels = labelled, Timeline(labelled, np.arange(len(labelled)))
        return maker

    def window(self, turns: range) -> Window:
        """Choose the candidate speakers of these turns, and gather their features."""
        dialogue = self.dialogue
        candidates = self._candidates(turns)
        context = dialogue.context
        rows = slice(*np.searchsorted(context.turns, (turns.start, turns.stop)))
        mentions = context.mentions[rows]
        referents = dialogue.referents
        mention, slot, candidate = np.nonzero(referents.characters[mentions, :, None] == candidates)
        feminine = dialogue.femaleness[mentions]
        return Window(
            turns=turns,
            candidates=candidates,
            labelled=self.labelled[turns.start : turns.stop],
            priors=np.zeros((len(candidates), len(turns)), dtype=np.float32)
            if dialogue.priors is None
            else dialogue.priors[turns.start : turns.stop, candidates].T,
            stay_priors=np.zeros(len(turns), dtype=np.float32)
            if dialogue.stay_priors is None
            else dialogue.stay_priors[turns.start : turns.stop],
            turn_features=dialogue.turn_features[turns.start : turns.stop],
            turn_states=dialogue.turn_states[turns.start : turns.stop],
            tag_kinds=self.clues.tag_kinds[turns.start : turns.stop],
            pair_features=self._pair_features(turns, candidates),
            clue_features=self.clues.features(np.array(turns), candidates),
            voice_features=np.broadcast_to(
                np.float32(0), (len(candidates), len(turns), VOICE_FEATURES)
            ),
            femaleness=np.array(
                [dialogue.cast.characters[one].femaleness for one in candidates], dtype=np.float32
            ),
            context_features=context.features[rows],
            context_mentions=mentions,
            mention_states=dialogue.mention_states,
            context_turns=context.turns[rows] - turns.start,
            context_genders=np.nan_to_num(np.column_stack([feminine, 1 - feminine])),
            references=np.column_stack([mention, candidate]),
            reference_probabilities=referents.probabilities[mentions[mention], slot],
        )

    def _candidates(self, turns: range) -> Indices:
        everyone, layout, text = self.everyone, self.dialogue.layout, self.sightings
        start, end = layout.starts[turns.start], layout.ends[turns.stop - 1]

        def near(timeline: Timeline, reach: int) -> NDArray[np.float64]:
            return timeline.count(everyone, turns.start - reach, turns.stop + reach)

        salience = (
            np.log1p(text.seen.count(everyone, start - 300, end + 100))
            + 0.3 * np.log1p(text.seen.count(everyone, start - 3000, end + 1000))
            + 0.3 * np.log1p(text.discussed.count(everyone, start, end))
            + 1.5 * np.log1p(near(text.vocatives, 2) + near(text.implied, 2))
            + 0.7 * np.log1p(near(text.implied, 60) + 3 * near(self.labels, 60))
            + 0.3 * np.log1p(text.implied.total(everyone) + 3 * self.labels.total(everyone))
        )
        chosen = near(text.tags, 0) > 0
        chosen[np.argsort(-salience * self.is_person, kind="stable")[:_CANDIDATES]] = True
        return np.flatnonzero((chosen & self.is_person) | (near(self.labels, 0) > 0))

    def _traits(self) -> NDArray[np.float64]:
        """Characters x what holds of each through the whole book."""
        characters, everyone, text = self.dialogue.cast.characters, self.everyone, self.sightings
        tags, labels = text.tags.total(everyone), self.labels.total(everyone)
        named, in_cast = np.array(
            [(one.is_named or one.in_cast, one.in_cast) for one in characters], dtype=bool
        ).T
        role = np.array([one.is_role for one in characters]) & ~in_cast
        whole = in_cast.any() and tags[in_cast & named].sum() >= _WHOLE_CAST * tags[named].sum()
        tag_share = tags / max(1, tags.sum())
        return np.column_stack(
            [
                named,
                role,
                role & np.array([one.name.split()[-1][0].isupper() for one in characters]),
                role * self._kept_share(),
                whole & in_cast,
                whole & ~in_cast,
                [abs(2 * one.femaleness - 1) for one in characters],
                np.log1p(tags) / 4,
                np.sqrt(tag_share),
                np.log1p(text.named.total(everyone)) / 5,
                np.log1p(text.vocatives.total(everyone)) / 4,
                np.log1p(labels) / 3,
                np.log((labels + 1) / (tag_share * labels.sum() + 1)),
            ]
        )

    def _kept_share(self) -> NDArray[np.float64]:
        """How much of each character's mentions stays theirs once the links are followed."""
        owners, referents = self.dialogue.cast.owners, self.dialogue.referents
        kept = (referents.probabilities * (referents.characters == owners[:, None])).sum(axis=1)
        sums, counts = (
            np.bincount(owners + 1, weights, minlength=len(self.everyone) + 1)[1:]
            for weights in (kept, None)
        )
        return np.asarray(sums / np.maximum(counts, 1))

    def _pair_features(self, turns: range, candidates: Indices) -> Floats:
        dialogue, text = self.dialogue, self.sightings
        who, turn = candidates[:, None], np.arange(turns.start, turns.stop)
        start, end = dialogue.layout.starts[turn], dialogue.layout.ends[turn]
        label, tagged = self.labelled[turn], dialogue.tagged[turn]
        distances = [
            text.named.since(who, start),
            text.named.until(who, end),
            text.acting.since(who, start),
            text.acting.until(who, end),
            text.discussed.since(who, start),
            text.discussed.until(who, end),
            *(line.since(who, turn) for line in (text.tags, text.vocatives, self.labels)),
            *(line.until(who, turn) for line in (text.tags, text.vocatives, self.labels)),
        ]
        counts = [
            text.seen.count(who, start - 150, start),
            text.seen.count(who, start - 1500, start),
            text.seen.count(who, end, end + 500),
            text.discussed.count(who, start - 300, end + 300),
            text.discussed.count(who, start, end),
            text.implied.count(who, turn - 10, turn + 11),
            text.implied.count(who, turn - 80, turn + 81),
            self.labels.count(who, turn - 40, turn + 41),
        ]
        log_ratios = self.language_model.log_ratios(turns, candidates)
        overruled = self.overruled.count(who, tagged, tagged + 1)
        narrates = dialogue.narrators[turn] == who
        traits = list(self.traits[candidates].T[:, :, None])
        traits.insert(_NARRATOR_TRAIT, narrates)
        columns = [
            *(1 - np.log1p(distance) / np.log1p(FAR) for distance in distances),
            *(np.log1p(count) / 2 for count in counts),
            # Among the candidates of one gender, "she" is most often the one seen last.
            distances[0] == distances[0].min(axis=0),
            self._last_of_gender(candidates, narrates, distances[0]),
            self._last_of_gender(candidates, narrates, distances[2]),
            np.arcsinh(log_ratios) / 2,
            np.tanh(log_ratios - log_ratios.max(axis=0)),
            tagged == who,
            (tagged >= 0) & (tagged != who),
            text.implied.count(who, turn, turn + 1),
            text.vocatives.count(who, turn, turn + 1) > 0,
            text.vocatives.count(who, turn - 1, turn) > 0,
            2.0 * (label == who),
            (label >= 0) & (label != who),
            overruled / (self.checked[tagged] + 1),
            (tagged == who) * (self.checked[tagged] - overruled) / (self.checked[tagged] + 1),
            *traits,
        ]
        return np.stack(np.broadcast_arrays(*columns), axis=-1).astype(np.float32)

    def _last_of_gender(
        self, candidates: Indices, narrates: NDArray[np.bool_], distances: Indices
    ) -> NDArray[np.bool_]:
        characters = self.dialogue.cast.characters
        groups = np.where(narrates, 2, [[characters[i].femaleness > 0.5] for i in candidates])
        rivals = np.where(groups[:, None] == groups, distances, FAR)
        return np.asarray((distances == rivals.min(axis=1)) & (distances < FAR))

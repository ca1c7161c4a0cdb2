"""The speaker model: an ensemble of networks, which reads a book twice.

The first reading shows how each character talks, and the second uses those voices too.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from analysis.document.arrays import Floats
from analysis.document.turns import Indices
from analysis.encoder.parallel import parallel_map, usable_threads
from analysis.learning.layers import Layers, stored_layers
from analysis.learning.threads import one_thread
from analysis.learning.weights import Weights
from analysis.speakers.features import Dialogue
from analysis.speakers.network import LISTENER, SPEAKER, WindowBatch, estimate
from analysis.speakers.ranking import KEPT, Ranking
from analysis.speakers.voices import FEWEST_TURNS, Voices, learn_voices
from analysis.speakers.windows import WINDOW_TURNS, Window, WindowMaker

_MARGIN = 6  # turns at each end of a window that serve only as context
# The networks are too sure on books that they have not seen. Fitted on the held-back novels.
_TEMPERATURE, _TEMPERATURE_WITH_CAST = 1.5, 1.35
_ROLE_ODDS = 2.5  # costs next to nothing on the training novels
_WINDOWS_AT_ONCE = 8  # bounds the memory
_MOST_THREADS = 4  # more would only wait for Python's lock


class Rankings(NamedTuple):
    speakers: Ranking
    addressed: Ranking
    listeners: Ranking  # the one addressed among them; their probabilities are independent

    @classmethod
    def empty(cls, turns: int) -> "Rankings":
        return cls(*(Ranking.empty(turns) for _ in cls._fields))

    def of(self, turns: Sequence[int]) -> "Rankings":
        return Rankings(*(Ranking(one.characters[turns], one.probabilities[turns]) for one in self))

    def put(self, turns: Sequence[int], given: "Rankings") -> None:
        """Set the rankings of some of the turns."""
        for own, new in zip(self, given, strict=True):
            own.characters[turns], own.probabilities[turns] = new.characters, new.probabilities


class SpeakerModel:
    """The ensemble, with all that it has learned of one conversation and its labels.

    `rankings` has each turn's likeliest people in each role.
    """

    def __init__(self, weights: Weights, dialogue: Dialogue, labelled: Indices) -> None:
        """`labelled` has each turn's speaker, or -1."""
        self._networks, self._dialogue = members_of(weights), dialogue
        self._maker, windows = _windows(dialogue, labelled)
        self._voices = _voices(self._networks[0], dialogue, windows)
        self.rankings = _read(self._networks, dialogue, windows, self._voices)
        self._read_again: dict[Hashable, Rankings] = {}

    def near(self, labels: Mapping[int, int]) -> tuple[list[int], Rankings]:
        """Read again each window that holds some of these newly labelled turns, with their labels.

        Returns the turns that those windows decide, and the rankings of all turns.
        """
        decided, rankings = list[int](), deepcopy(self.rankings)
        for own, whole in _cover(len(self._dialogue.layout)):
            inside = tuple(sorted(one for one in labels.items() if one[0] in whole))
            if not (inside and self._maker):
                continue
            if (own, inside) not in self._read_again:
                window = self._maker.with_labels(dict(inside)).window(whole)
                fresh = _read(self._networks, self._dialogue, {own: window}, self._voices)
                self._read_again[own, inside] = fresh.of(own)
            rankings.put(own, self._read_again[own, inside])
            decided += own
        return decided, rankings


def first_reading(network: Layers, dialogue: Dialogue) -> Voices | None:
    """Return the voices that one network finds in a book without labels."""
    return _voices(network, dialogue, _windows(dialogue, np.full(len(dialogue.layout), -1))[1])


def members_of(weights: Weights) -> list[Layers]:
    """Return the networks that were trained from different seeds, whose results are averaged."""
    stored = stored_layers(weights)
    return [
        stored.within(name) for name in takewhile(stored.has, map("members.{}".format, count()))
    ]


def _cover(size: int) -> Iterator[tuple[range, range]]:
    """Overlapping windows that cover so many turns: those that each decides, and all of its own."""
    step = WINDOW_TURNS - 2 * _MARGIN
    for start in range(0, size, step):
        first = max(0, min(start - _MARGIN, size - WINDOW_TURNS))
        yield range(start, min(size, start + step)), range(first, min(size, first + WINDOW_TURNS))


def _windows(
    dialogue: Dialogue, labelled: Indices
) -> tuple[WindowMaker | None, dict[range, Window]]:
    """All of the book's windows by the turns that each decides, if it has a cast."""
    if not (len(labelled) and any(one.is_person for one in dialogue.cast.characters)):
        return None, {}
    maker = WindowMaker(dialogue, labelled)
    return maker, {own: maker.window(whole) for own, whole in _cover(len(labelled))}


def _voices(network: Layers, dialogue: Dialogue, windows: dict[range, Window]) -> Voices | None:
    if len(dialogue.layout) < FEWEST_TURNS:
        return None
    speakers, addressed, _ = _read([network], dialogue, windows, None)
    with one_thread():
        return learn_voices(dialogue, speakers, addressed)


def _read(
    networks: Sequence[Layers],
    dialogue: Dialogue,
    windows: dict[range, Window],
    voices: Voices | None,
) -> Rankings:
    rankings, decided = Rankings.empty(len(dialogue.layout)), list(windows)
    has_cast = any(one.in_cast for one in dialogue.cast.characters)
    temperature = _TEMPERATURE_WITH_CAST if has_cast else _TEMPERATURE

    def read_batch(first: int) -> None:
        group = {own: windows[own] for own in decided[first : first + _WINDOWS_AT_ONCE]}
        heard = [window.with_voices(voices) for window in group.values()]
        mean = _averaged(networks, WindowBatch.of(heard, networks[0]), temperature)
        tables = np.split(mean, np.cumsum([len(one.candidates) for one in heard[:-1]], dtype=int))
        for (own, window), table in zip(group.items(), tables, strict=True):
            _favour_roles(table[:, : len(window.turns), SPEAKER], window, dialogue)
            inner = table[:, own.start - window.turns.start : own.stop - window.turns.start].T
            best = np.argsort(-inner, axis=2, kind="stable")[:, :, :KEPT]
            place = np.s_[own.start : own.stop, : best.shape[2]]
            for ranking, values, indices in zip(rankings, inner, best, strict=True):
                ranking.characters[place] = window.candidates[indices]
                ranking.probabilities[place] = np.take_along_axis(values, indices, axis=1)

    firsts = range(0, len(decided), _WINDOWS_AT_ONCE)
    threads = max(1, min(usable_threads(), _MOST_THREADS, len(firsts)))
    with one_thread():
        list(parallel_map(read_batch, firsts, threads=threads, spare=threads))
    return rankings


def _averaged(networks: Sequence[Layers], batch: WindowBatch, temperature: float) -> Floats:
    mean: Floats = np.mean([estimate(network, batch).final for network in networks], axis=0)
    exclusive = mean[:, :, :LISTENER]
    softened = exclusive ** (1 / temperature)
    nobody = (1 - batch.sum_by_window(exclusive)).clip(0) ** (1 / temperature)
    mean[:, :, :LISTENER] = softened / batch.to_rows(batch.sum_by_window(softened) + nobody)
    return mean


def _favour_roles(probabilities: Floats, window: Window, dialogue: Dialogue) -> None:
    """In doubt, "said the landlady" is the landlady's: that is never absurd, as a name may be."""
    is_role = np.array([dialogue.cast.characters[one].is_role for one in window.candidates])
    is_tag = window.candidates[:, None] == dialogue.tagged[window.turns.start : window.turns.stop]
    extra = probabilities * (is_tag & is_role[:, None]) * (_ROLE_ODDS - 1)
    probabilities[:] = (probabilities + extra) / (1 + extra.sum(axis=0))

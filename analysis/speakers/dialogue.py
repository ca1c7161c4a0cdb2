"""A book's dialogue and cast, as the speaker model reads them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from analysis.characters.finding import find_cast
from analysis.characters.genders import mention_femaleness
from analysis.characters.usage import read_usage
from analysis.coreference.resolving import Referents, resolve
from analysis.document.characters import Cast, Constraints
from analysis.document.evidence import Evidence
from analysis.document.turns import Indices, Turn, TurnLayout
from analysis.speakers.clues import Clues, find_clues
from analysis.speakers.tags import Tags
from analysis.speakers.turn_features import describe_turns
from analysis.speakers.voices import speech_counts, speech_vectors


@dataclass(frozen=True)
class Dialogue:
    evidence: Evidence
    cast: Cast
    referents: Referents
    layout: TurnLayout
    tags: Tags
    tagged: Indices  # for each turn, the character whom its tag names or describes, or -1
    called: NDArray[np.bool_]  # for each mention, whether it is a vocative
    femaleness: NDArray[np.float32]  # for each mention, by its own words; NaN if they do not say
    clues: Clues
    turn_features: Indices
    speech: sparse.csr_array


def read_dialogue(evidence: Evidence, turns: Sequence[Turn], constraints: Constraints) -> Dialogue:
    usage = read_usage(evidence, turns)
    cast = find_cast(usage, constraints)
    layout, tags, called = usage.layout, usage.tags, np.array(usage.is_called, dtype=bool)
    speech = speech_counts(evidence, layout)
    owners = cast.owners.astype(np.int64)
    return Dialogue(
        evidence=evidence,
        cast=cast,
        referents=resolve(evidence, cast),
        layout=layout,
        tags=tags,
        tagged=np.append(owners, -1)[tags.subjects],
        called=called,
        femaleness=mention_femaleness(evidence),
        clues=find_clues(evidence, layout, tags, called, owners),
        turn_features=describe_turns(evidence, layout, tags, speech_vectors(speech)),
        speech=speech,
    )

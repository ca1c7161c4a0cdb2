"""Quotation attribution in a book whose turns nest."""

from collections.abc import Sequence
from dataclasses import replace

from analysis.document.characters import Attribution, Constraints, SpeakerPrediction
from analysis.document.evidence import Evidence
from analysis.document.turns import Turn
from analysis.learning.weights import Models
from analysis.quotations.nesting import at_depth
from analysis.readers.document import Section
from analysis.speakers.attribution import attribute


def attribute_nested(
    evidence: Evidence,
    turns: Sequence[Turn],
    constraints: Constraints,
    models: Models,
    sections: Sequence[Section] = (),
) -> Attribution:
    """Return the attribution of the outermost speech. Letters and inner turns have no speaker."""
    outer = at_depth(evidence.words.text, turns, 0)
    keys = constraints.speakers
    labels = {at: keys[index] for at, index in enumerate(outer) if index in keys}
    found = attribute(
        evidence, list(outer.values()), replace(constraints, speakers=labels), models, sections
    )
    predicted = dict(zip(outer, found.predictions, strict=True))
    unknown = SpeakerPrediction(None, 0.0, (), "implicit", None, None)
    return replace(found, predictions=tuple(predicted.get(at, unknown) for at in range(len(turns))))

import pytest

from analysis.document.characters import Constraints
from analysis.document.spans import Span
from analysis.encoder.loading import load_encoder
from analysis.languages import profile
from analysis.learning.weights import Models
from analysis.pipeline import read_evidence
from analysis.quotations.detection import find_turns
from analysis.speakers.attribution import attribute


class Reading:
    """A text put through the real models."""

    def __init__(self, text, code="en"):
        body, language = Span(0, len(text)), profile(code)
        self.text, self.turns = text, find_turns(text, body, language)
        self.models = Models.shipped(language)
        chunks = load_encoder(language.encoder).read(text, body)
        self.evidence = read_evidence(text, body, self.turns, chunks, self.models, language)

    @property
    def mentions(self):
        return [self.text[start:end] for start, end in self.evidence.mention_spans()]

    def attribute(self, *known, speakers=None):
        constraints = Constraints(known, speakers or {})
        return attribute(self.evidence, self.turns, constraints, self.models)


@pytest.fixture(scope="session")
def read():
    return Reading

import pytest

from analysis.document.characters import Constraints
from analysis.document.spans import Span
from analysis.encoder.loading import load_encoder
from analysis.languages import profile
from analysis.learning.weights import Models
from analysis.pipeline import attribute_book, find_speech, read_evidence


class Reading:
    """A text put through the real models."""

    def __init__(self, text, code="en"):
        body, language = Span(0, len(text)), profile(code)
        self.text, self.turns = text, find_speech(text, body, language)
        self.models = Models.shipped(language)
        chunks = load_encoder(language.encoder).read(text, body)
        self.evidence = read_evidence(text, body, self.turns, chunks, self.models, language)

    @property
    def mentions(self):
        return [self.text[start:end] for start, end in self.evidence.mention_spans()]

    def attribute(self, *known, speakers=None):
        constraints = Constraints(known, speakers or {})
        return attribute_book(self.evidence, self.turns, constraints, self.models)


@pytest.fixture(scope="session")
def read():
    return Reading

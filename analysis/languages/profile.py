"""What a language must supply to run through every stage."""

from dataclasses import dataclass

from analysis.languages.meaning import Meaning
from analysis.languages.speech import Speech


@dataclass(frozen=True, eq=False)
class Language:
    code: str  # ISO 639-1; also the folder of its weights
    name: str
    encoder: str  # a BERT of 384 dimensions on the Hugging Face hub, for sentence-transformers
    parser: str  # a spaCy pipeline
    speech: Speech
    meaning: Meaning

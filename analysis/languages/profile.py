"""What a language must supply to run through every stage."""

from dataclasses import dataclass

from analysis.languages.grammar import Grammar
from analysis.languages.meaning import Meaning
from analysis.languages.speech import Speech


@dataclass(frozen=True)
class Annotated:
    """A corpus in the form that `analysis.corpora.brat` reads, and its texts for each split."""

    folder: str
    test: tuple[str, ...]
    held_back: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Language:
    code: str  # ISO 639-1; also the folder of its weights
    name: str
    encoder: str  # a BERT of 384 dimensions on the Hugging Face hub, for sentence-transformers
    parser: str  # a spaCy pipeline
    grammar: Grammar
    speech: Speech
    meaning: Meaning
    corpus: Annotated | None = None  # English learns from LitBank and PDNC instead

"""The corpora's training, held-back and test splits, encoded as a user's books are."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from analysis.corpora import brat, emobank, litbank, pdnc
from analysis.corpora.litbank import Excerpt
from analysis.document.characters import Attribution, Constraints
from analysis.document.evidence import VERSION, Evidence
from analysis.document.language import CorpusSplits, Language
from analysis.document.mentions import FORMS, TYPES, Mentions
from analysis.document.spans import Span
from analysis.document.turns import Turn
from analysis.document.words import Words
from analysis.downloads.cache import cached
from analysis.encoder.base import Encoder, WordBlock, word_blocks
from analysis.encoder.loading import load_encoder
from analysis.errors import UserError
from analysis.languages import english
from analysis.learning.weights import Models
from analysis.pipeline import attribute_book, find_speech, gather_evidence, read_evidence
from analysis.readers.document import Document, Section
from analysis.readers.files import read_path
from analysis.syntax.parsing import parse

logger = logging.getLogger(__name__)
# Training books that no weights are trained on, so that old and new ones can be compared fairly
# without touching the test split.
HELD_BACK_NOVELS = ("DaisyMiller", "NorthangerAbbey", "TheSportOfTheGods")
_HELD_BACK_EXCERPTS = slice(4, None, 9)


@dataclass(frozen=True)
class EncodedExcerpt:
    """An annotated excerpt with its parse and token states, held in memory for training."""

    gold: Excerpt
    block: WordBlock  # all of its words

    @property
    def words(self) -> Words:
        return self.block.words

    @cached_property
    def turns(self) -> list[Turn]:
        return find_speech(self.gold.text, Span(0, len(self.gold.text)), self.words.language)

    @cached_property
    def true_mentions(self) -> Mentions:
        """Those that were annotated, as the words that they cover."""
        rows = {}
        for mention in self.gold.mentions:
            if inside := self.words.within(mention.span):
                kinds = TYPES.index(mention.type), FORMS.index(mention.form)
                rows[inside[0], -inside[-1]] = (inside[0], inside[-1], self._head(inside), *kinds)
        firsts, lasts, heads, types, forms = np.array(
            [rows[key] for key in sorted(rows)], np.int32
        ).T
        sure = np.ones(len(rows), dtype=np.float32)
        return Mentions(firsts, lasts, heads, types.astype(np.uint8), forms.astype(np.uint8), sure)

    def _head(self, span: range) -> int:
        def depth(word: int) -> int:
            above = int(self.words.heads[word])
            return 0 if above == word else 1 + depth(above)

        return min(span, key=depth)


def encode_excerpt(excerpt: Excerpt, encoder: Encoder, language: Language) -> EncodedExcerpt:
    body = Span(0, len(excerpt.text))
    (block,) = word_blocks([parse(excerpt.text, body, language)], encoder.read(excerpt.text, body))
    return EncodedExcerpt(excerpt, block)


@dataclass(frozen=True)
class ReadNovel:
    """An annotated novel with its detected turns and its evidence."""

    gold: pdnc.Novel
    turns: list[Turn]
    evidence: Evidence
    sections: Sequence[Section] = ()

    def attribute(self, constraints: Constraints, models: Models) -> Attribution:
        return attribute_book(self.evidence, self.turns, constraints, models, self.sections)


class Corpus:
    """A folder that holds the corpora. The splits are training, held-back and test."""

    def __init__(self, root: Path, language: Language) -> None:
        self.root, self.language = root, language

    def excerpts(self, split: str) -> list[EncodedExcerpt]:
        if split == "test":
            return self._encode(litbank.read_split(self.root / "litbank", "test"))
        held_back = self._not_test[_HELD_BACK_EXCERPTS]
        names = {excerpt.gold.name for excerpt in held_back}
        training = [excerpt for excerpt in self._not_test if excerpt.gold.name not in names]
        return {"training": training, "held-back": held_back}[split]

    def sentences(self, split: str) -> list[emobank.RatedSentence]:
        logger.info("Encoding EmoBank's %s sentences.", split)
        # They are English, so another language's head relies on its encoder being multilingual.
        return emobank.read_split(self.root / "emobank", split, load_encoder(self.language.encoder))

    def novel_folders(self, split: str) -> list[Path]:
        others = pdnc.training_folders(self.root / "pdnc")
        folders = {
            "training": [folder for folder in others if folder.name not in HELD_BACK_NOVELS],
            "held-back": [folder for folder in others if folder.name in HELD_BACK_NOVELS],
            "test": pdnc.test_folders(self.root / "pdnc"),
        }[split]
        if not folders:
            raise UserError(f"There are no {split} novels of PDNC in {self.root / 'pdnc'}.")
        return folders

    def novels(self, split: str, models: Models) -> list[ReadNovel]:
        return [read_novel(folder, models) for folder in self.novel_folders(split)]

    @cached_property
    def _not_test(self) -> list[EncodedExcerpt]:
        return self._encode(litbank.read_split(self.root / "litbank", "training"))

    def _encode(self, excerpts: list[litbank.Excerpt]) -> list[EncodedExcerpt]:
        logger.info("Encoding %d excerpts of LitBank.", len(excerpts))
        return [
            encode_excerpt(excerpt, load_encoder(self.language.encoder), self.language)
            for excerpt in excerpts
        ]


class BratCorpus(Corpus):
    """A corpus of long excerpts in brat's format, which serve for speakers too."""

    def __init__(self, root: Path, language: Language, annotated: CorpusSplits) -> None:
        super().__init__(root, language)
        self._folder, self._annotated = root / annotated.folder, annotated
        self._encoded: dict[str, EncodedExcerpt] = {}

    def excerpts(self, split: str) -> list[EncodedExcerpt]:
        return [self._excerpt(name) for name in self._names(split, "coref")]

    def quoted(self, split: str) -> list[pdnc.Novel]:
        names = self._names(split, "citations")
        return [brat.read_quotations(self._folder, self._gold(name)) for name in names]

    def novels(self, split: str, models: Models) -> list[ReadNovel]:
        return [
            ReadNovel(gold, *read_excerpt(self._excerpt(gold.name), models))
            for gold in self.quoted(split)
        ]

    def _names(self, split: str, layer: str) -> list[str]:
        kept = {"test": self._annotated.test, "held-back": self._annotated.held_back}
        splits = {name: its for its, names in kept.items() for name in names}
        names = sorted(file.stem for file in (self._folder / layer).glob("*.ann"))
        if not (names := [name for name in names if splits.get(name, "training") == split]):
            raise UserError(f"There are no {split} texts in {self._folder / layer}.")
        return names

    def _gold(self, name: str) -> litbank.Excerpt:
        return brat.read_excerpt(self._folder, name, self.language.grammar)

    def _excerpt(self, name: str) -> EncodedExcerpt:
        if name not in self._encoded:
            logger.info("Encoding %s.", name)
            encoder = load_encoder(self.language.encoder)
            self._encoded[name] = encode_excerpt(self._gold(name), encoder, self.language)
        return self._encoded[name]


def open_corpus(root: Path, language: Language) -> Corpus:
    if language.corpus:
        return BratCorpus(root, language, language.corpus)
    return Corpus(root, language)


def read_excerpt(
    excerpt: EncodedExcerpt, models: Models, given: Mentions | None = None
) -> tuple[list[Turn], Evidence]:
    text, turns, language = excerpt.gold.text, excerpt.turns, excerpt.words.language
    return turns, gather_evidence(text, turns, [excerpt.block], models, language, given)


def read_novel(folder: Path, models: Models) -> ReadNovel:
    return encode_novel(pdnc.read_novel(folder), read_path(folder / "novel_text.txt"), models)


def encode_novel(gold: pdnc.Novel, document: Document, models: Models) -> ReadNovel:
    return ReadNovel(gold, *read_cached(gold.name, document, models), document.sections)


def read_cached(name: str, document: Document, models: Models) -> tuple[list[Turn], Evidence]:
    """Encode an English novel. Its evidence is cached, so that an interrupted run can go on."""
    text, body, language = document.masked, document.body, english.PROFILE
    turns = find_speech(text, body, language)
    encoder = load_encoder(language.encoder)
    heads = (models.mentions, models.coreference, models.emotion)
    inputs = (VERSION, encoder.backend, *(head.digest for head in heads))
    key = sha256(repr((inputs, text, body, turns)).encode()).hexdigest()[:16]

    def build(target: Path) -> None:
        logger.info("Reading %s.", name)
        evidence = read_evidence(text, body, turns, encoder.read(text, body), models, language)
        save_file(evidence.to_arrays(), target / "evidence.safetensors")

    arrays = load_file(cached(f"evidence/{name}-{key}", build) / "evidence.safetensors")
    return turns, Evidence.from_arrays(text, arrays, language)

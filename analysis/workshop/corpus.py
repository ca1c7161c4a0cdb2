"""The public corpora, put through the same reading and encoder pass as a user's books."""

import logging
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from safetensors.numpy import load_file, save_file

from analysis.corpora import emobank, litbank, pdnc
from analysis.corpora.encoded import EncodedExcerpt, encode_excerpt
from analysis.downloads.cache import cached
from analysis.encoder.loading import load_encoder
from analysis.encoder_pass import read_evidence
from analysis.errors import UserError
from analysis.evidence import VERSION, Evidence
from analysis.models import Models
from analysis.quotations.detect import find_turns
from analysis.quotations.turns import Turn
from analysis.reading.files import read_path

logger = logging.getLogger(__name__)

# Training books that no weights are trained on, so that old and new ones can be compared fairly
# without touching the test split.
HELD_BACK_NOVELS = ("DaisyMiller", "NorthangerAbbey", "TheSportOfTheGods")
_HELD_BACK_EXCERPTS = slice(4, None, 9)


@dataclass(frozen=True)
class ReadNovel:
    gold: pdnc.Novel
    turns: list[Turn]
    evidence: Evidence


class Corpus:
    """A folder that holds the corpora. The splits are training, held-back and test."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def excerpts(self, split: str) -> list[EncodedExcerpt]:
        if split == "test":
            return self._encode(litbank.read_split(self.root / "litbank", "test"))
        held_back = self._not_test[_HELD_BACK_EXCERPTS]
        names = {excerpt.gold.name for excerpt in held_back}
        training = [excerpt for excerpt in self._not_test if excerpt.gold.name not in names]
        return {"training": training, "held-back": held_back}[split]

    def sentences(self, split: str) -> list[emobank.RatedSentence]:
        logger.info("Encoding EmoBank's %s sentences.", split)
        return emobank.read_split(self.root / "emobank", split, load_encoder())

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
        return [encode_excerpt(excerpt, load_encoder()) for excerpt in excerpts]


def read_novel(folder: Path, models: Models) -> ReadNovel:
    """Its evidence is kept in the cache, so that an interrupted run goes on where it stopped."""
    document = read_path(folder / "novel_text.txt")
    text, body = document.text, document.body
    turns = find_turns(text, body)
    encoder = load_encoder()
    heads = (models.mentions, models.coreference, models.emotion)
    inputs = (VERSION, encoder.backend, *(head.digest for head in heads))
    key = sha256(repr((inputs, text, body, turns)).encode()).hexdigest()[:16]

    def build(target: Path) -> None:
        logger.info("Reading %s.", folder.name)
        evidence = read_evidence(text, body, turns, encoder.read(text, body), models)
        save_file(evidence.to_arrays(), target / "evidence.safetensors")

    arrays = load_file(cached(f"evidence/{folder.name}-{key}", build) / "evidence.safetensors")
    return ReadNovel(pdnc.read_novel(folder), turns, Evidence.from_arrays(text, arrays))

"""The figures that `narrdb evaluate` prints."""

from collections.abc import Callable, Sequence
from typing import Any

from analysis.characters.constraints import Constraints
from analysis.coreference.entities import clusters
from analysis.coreference.scoring import coreference_counts
from analysis.corpora import pdnc
from analysis.corpora.encoded import EncodedExcerpt
from analysis.encoder_pass import gather_evidence
from analysis.evidence import Evidence
from analysis.learning.counts import Counts
from analysis.mentions.scoring import event_counts, mention_counts
from analysis.models import Models
from analysis.quotations.detect import find_turns
from analysis.quotations.scoring import detection_counts
from analysis.quotations.turns import Turn
from analysis.quotations.typesetting import with_curly_single_marks
from analysis.reading.files import read_path
from analysis.spans import Span
from analysis.speakers.attributing import attribute
from analysis.workshop.corpus import Corpus
from analysis.workshop.emotion_figures import pdnc_figures, rating_figures, recognised_shapes
from analysis.workshop.network_figures import network_figures
from analysis.workshop.speaker_figures import speaker_figures

Figures = dict[str, Any]


def quotation_figures(corpus: Corpus, split: str) -> Figures:
    printed = retypeset = Counts()
    for folder in corpus.novel_folders(split):
        document = read_path(folder / "novel_text.txt")
        spoken = [span for one in pdnc.read_novel(folder).quotations for span in one.stretches]
        printed += _detection(document.text, document.body, spoken)
        retypeset += _detection(with_curly_single_marks(document.text), document.body, spoken)
    return {"detection_f1": printed.f1, "curly_single_f1": retypeset.f1}


def _detection(text: str, body: Span, spoken: Sequence[Span]) -> Counts:
    found = [span for turn in find_turns(text, body) for span in turn.stretches]
    return detection_counts(text, found, spoken)


def _read(excerpt: EncodedExcerpt, models: Models) -> tuple[list[Turn], Evidence]:
    turns = find_turns(excerpt.gold.text, Span(0, len(excerpt.gold.text)))
    return turns, gather_evidence(excerpt.words, turns, [excerpt.block], models)


def mention_figures(excerpts: Sequence[EncodedExcerpt], models: Models) -> Figures:
    mentions = events = Counts()
    for excerpt in excerpts:
        _, tagged = _read(excerpt, models)
        mentions += mention_counts(excerpt.gold, excerpt.words, tagged.mentions)
        events += event_counts(excerpt.gold, excerpt.words, tagged.events)
    return {"mention_f1": mentions.f1, "event_f1": events.f1}


def coreference_figures(excerpts: Sequence[EncodedExcerpt], models: Models) -> Figures:
    counts = []
    for excerpt in excerpts:
        turns, evidence = _read(excerpt, models)
        entities = clusters(evidence, attribute(evidence, turns, Constraints(), models).referents)
        counts.append(coreference_counts(excerpt.gold, excerpt.words, evidence.mentions, entities))
    pooled = sum(counts[1:], counts[0])
    return {"conll_f1": pooled.f1}


EVALUATIONS: dict[str, Callable[[Corpus, str, Models], Figures]] = {
    "quotations": lambda corpus, split, _: quotation_figures(corpus, split),
    "mentions": lambda corpus, split, models: mention_figures(corpus.excerpts(split), models),
    "coreference": lambda corpus, split, models: coreference_figures(
        corpus.excerpts(split), models
    ),
    "speakers": lambda corpus, split, models: speaker_figures(corpus.novels(split, models), models),
    "networks": lambda corpus, split, models: network_figures(corpus.novels(split, models), models),
    "emotion": lambda corpus, split, models: {
        "emobank": rating_figures(corpus.sentences(split), models),
        "shapes_recognised": {f"noise_{noise}": recognised_shapes(noise) for noise in (1, 1.5, 2)},
        "pdnc": pdnc_figures(corpus.root / "pdnc"),
    },
}

"""The figures that `narrdb evaluate` prints."""

from collections.abc import Callable, Sequence
from typing import Any

from analysis.coreference.entities import clusters
from analysis.corpora import pdnc
from analysis.corpora.encoded import EncodedExcerpt
from analysis.document.constraints import Constraints
from analysis.document.mentions import TYPES
from analysis.document.spans import Span
from analysis.emotion.lexicons import DIMENSIONS
from analysis.evaluation.coreference import CoreferenceCounts, coreference_counts
from analysis.evaluation.corpus import BratCorpus, Corpus, read_excerpt
from analysis.evaluation.counts import Counts
from analysis.evaluation.emotion import pdnc_figures, rating_figures, recognised_shapes
from analysis.evaluation.mentions import event_counts, mention_counts
from analysis.evaluation.networks import network_figures
from analysis.evaluation.quotations import detection_counts
from analysis.evaluation.speakers import excerpt_speaker_figures, speaker_figures
from analysis.evaluation.typesetting import with_curly_single_marks
from analysis.languages import DEFAULT, Language
from analysis.learning.models import Models
from analysis.quotations.detect import find_turns
from analysis.readers.files import read_path
from analysis.speakers.attributing import attribute
from analysis.training.emotion import correlations

Figures = dict[str, Any]
Evaluation = Callable[[Any, str, Models], Figures]  # of a corpus and a split


def quotation_figures(corpus: Corpus, split: str) -> Figures:
    printed = retypeset = Counts()
    for folder in corpus.novel_folders(split):
        document = read_path(folder / "novel_text.txt")
        spoken = [span for one in pdnc.read_novel(folder).quotations for span in one.stretches]
        printed += _detection(document.text, document.body, spoken)
        retypeset += _detection(with_curly_single_marks(document.text), document.body, spoken)
    return {"detection_f1": printed.f1, "curly_single_f1": retypeset.f1}


def excerpt_quotation_figures(corpus: BratCorpus, split: str) -> Figures:
    counts = {
        one.name: _detection(
            one.text,
            Span(0, len(one.text)),
            [span for quotation in one.quotations for span in quotation.stretches],
            corpus.language,
        )
        for one in corpus.quoted(split)
    }
    texts = {name: one.f1 for name, one in counts.items()}
    return {"detection_f1": sum(counts.values(), Counts()).f1, "texts": texts}


def _detection(
    text: str, body: Span, spoken: Sequence[Span], language: Language = DEFAULT
) -> Counts:
    found = [span for turn in find_turns(text, body, language) for span in turn.stretches]
    return detection_counts(text, found, spoken)


def mention_figures(excerpts: Sequence[EncodedExcerpt], models: Models) -> Figures:
    by_type = dict.fromkeys(TYPES, Counts())
    events = Counts()
    for excerpt in excerpts:
        _, tagged = read_excerpt(excerpt, models)
        # Some of fr-litbank's texts were annotated without times.
        has_times = any(mention.type == "TIME" for mention in excerpt.gold.mentions)
        for kind in (kind for kind in TYPES if has_times or kind != "TIME"):
            by_type[kind] += mention_counts(excerpt.gold, excerpt.words, tagged.mentions, [kind])
        events += event_counts(excerpt.gold, excerpt.words, tagged.events)
    marked = {mention.type for excerpt in excerpts for mention in excerpt.gold.mentions}
    overall = sum(by_type.values(), Counts())
    scored = {kind: counts for kind, counts in by_type.items() if kind in marked}
    figures = {
        "mention_f1": overall.f1,
        "types": {kind: counts.f1 for kind, counts in scored.items()},
        "overall": _mention_scores(overall),
        "by_type": {kind: _mention_scores(counts) for kind, counts in scored.items()},
    }
    return figures | {"event_f1": events.f1} if any(e.gold.events for e in excerpts) else figures


def _mention_scores(counts: Counts) -> Figures:
    """`support` counts the true mentions. Where none was predicted, there is no precision."""
    return {
        "precision": counts.precision if counts.found else None,
        "recall": counts.recall if counts.true else None,
        "f1": counts.f1,
        "support": counts.true,
    }


def coreference_figures(excerpts: Sequence[EncodedExcerpt], models: Models) -> Figures:
    predicted, given = (_coreference(excerpts, models, is_given=one) for one in (False, True))
    return {
        "conll_f1": predicted.f1,
        "conll_f1_on_true_mentions": given.f1,
        "metrics": _coreference_scores(predicted),
        "metrics_on_true_mentions": _coreference_scores(given),
    }


def _coreference_scores(counts: CoreferenceCounts) -> Figures:
    metrics = {"muc": counts.muc, "b_cubed": counts.b_cubed, "ceaf_e": counts.ceaf}
    return {
        name: {"precision": metric.precision, "recall": metric.recall, "f1": metric.f1}
        for name, metric in metrics.items()
    }


def _coreference(
    excerpts: Sequence[EncodedExcerpt], models: Models, *, is_given: bool
) -> CoreferenceCounts:
    counts = []
    for excerpt in excerpts:
        turns, evidence = read_excerpt(excerpt, models, excerpt.true_mentions if is_given else None)
        entities = clusters(evidence, attribute(evidence, turns, Constraints(), models).referents)
        counts.append(coreference_counts(excerpt.gold, excerpt.words, evidence.mentions, entities))
    return sum(counts, CoreferenceCounts())


_ON_ENGLISH: dict[str, Evaluation] = {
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
_ON_BRAT: dict[str, Evaluation] = {
    "quotations": lambda corpus, split, _: excerpt_quotation_figures(corpus, split),
    "mentions": _ON_ENGLISH["mentions"],
    "coreference": _ON_ENGLISH["coreference"],
    "speakers": lambda corpus, split, models: excerpt_speaker_figures(
        corpus.novels(split, models), models
    ),
    "emotion": lambda corpus, split, models: {
        "emobank": dict(
            zip(DIMENSIONS, correlations(models.emotion, corpus.sentences(split)), strict=True)
        )
    },
}


def evaluations(corpus: Corpus) -> dict[str, Evaluation]:
    return _ON_BRAT if isinstance(corpus, BratCorpus) else _ON_ENGLISH

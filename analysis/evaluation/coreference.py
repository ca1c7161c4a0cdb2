"""The CoNLL score of coreference: the mean F1 of MUC, B-cubed and CEAF-phi4.

As in the reference scorer (Pradhan and colleagues, 2014), a mention found on one side only
counts against that side. Singletons count, since LitBank marks them.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from analysis.coreference.resolution import entity_clusters
from analysis.corpora.litbank import Excerpt
from analysis.corpora.splits import EncodedExcerpt, read_excerpt
from analysis.document.arrays import Ints
from analysis.document.characters import Constraints
from analysis.document.mentions import Mentions
from analysis.document.spans import Span
from analysis.document.words import Words
from analysis.evaluation.counts import Metrics
from analysis.learning.weights import Models
from analysis.pipeline import attribute_book


@dataclass(frozen=True)
class Metric:
    """The two fractions of one metric, which add up over excerpts."""

    precise: float = 0.0
    found: float = 0.0
    recalled: float = 0.0
    true: float = 0.0

    def __add__(self, other: "Metric") -> "Metric":
        return Metric(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def precision(self) -> float:
        return self.precise / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.recalled / self.true if self.true else 0.0

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


@dataclass(frozen=True)
class CoreferenceCounts:
    muc: Metric = Metric()
    b_cubed: Metric = Metric()
    ceaf: Metric = Metric()

    def __add__(self, other: "CoreferenceCounts") -> "CoreferenceCounts":
        return CoreferenceCounts(
            self.muc + other.muc, self.b_cubed + other.b_cubed, self.ceaf + other.ceaf
        )

    @property
    def f1(self) -> float:
        """CoNLL F1."""
        return (self.muc.f1 + self.b_cubed.f1 + self.ceaf.f1) / 3


def coreference_metrics(excerpts: Sequence[EncodedExcerpt], models: Models) -> Metrics:
    """Return the CoNLL F1 and its parts, on the predicted mentions and on the true ones."""
    predicted, given = (_coreference(excerpts, models, is_given=one) for one in (False, True))
    return {
        "conll_f1": predicted.f1,
        "conll_f1_on_true_mentions": given.f1,
        "metrics": _coreference_scores(predicted),
        "metrics_on_true_mentions": _coreference_scores(given),
    }


def coreference_counts(
    gold: Excerpt, words: Words, mentions: Mentions, clusters: Ints
) -> CoreferenceCounts:
    spans = map(words.span, mentions.firsts, mentions.lasts)
    found = dict(zip(spans, clusters.tolist(), strict=True))
    return compare(found, {mention.span: mention.entity for mention in gold.mentions})


def compare(found: Mapping[Span, Hashable], true: Mapping[Span, Hashable]) -> CoreferenceCounts:
    """Each side gives the entity of each of its mentions."""
    rows, columns = _numbered(found), _numbered(true)
    found_sizes = np.bincount(np.array(list(rows.values()), dtype=np.int64))
    true_sizes = np.bincount(np.array(list(columns.values()), dtype=np.int64))
    shared = np.zeros((len(found_sizes), len(true_sizes)))
    for span in rows.keys() & columns.keys():
        shared[rows[span], columns[span]] += 1

    # MUC: the links that both sides have, of the |entity| - 1 that each entity needs.
    links = float(np.maximum(shared - 1, 0).sum())
    muc = Metric(links, len(found) - len(found_sizes), links, len(true) - len(true_sizes))
    # B-cubed: each mention earns |found ∩ true| / |its entity|.
    precise = float((shared**2 / found_sizes[:, None]).sum())
    b_cubed = Metric(precise, len(found), float((shared**2 / true_sizes).sum()), len(true))
    # CEAF: entities matched one to one, to maximise phi4 = 2 |found ∩ true| / (|found| + |true|).
    phi4 = 2 * shared / (found_sizes[:, None] + true_sizes)
    matched = float(phi4[linear_sum_assignment(phi4, maximize=True)].sum())
    ceaf = Metric(matched, len(found_sizes), matched, len(true_sizes))
    return CoreferenceCounts(muc, b_cubed, ceaf)


def _numbered(entities: Mapping[Span, Hashable]) -> dict[Span, int]:
    numbers: dict[Hashable, int] = {}
    return {span: numbers.setdefault(entity, len(numbers)) for span, entity in entities.items()}


def _coreference_scores(counts: CoreferenceCounts) -> Metrics:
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
        entities = entity_clusters(
            evidence, attribute_book(evidence, turns, Constraints(), models).referents
        )
        counts.append(coreference_counts(excerpt.gold, excerpt.words, evidence.mentions, entities))
    return sum(counts, CoreferenceCounts())

"""Mention and event scores against annotated excerpts."""

from collections.abc import Collection, Sequence

from analysis.corpora.litbank import Excerpt
from analysis.corpora.splits import EncodedExcerpt, read_excerpt
from analysis.document.arrays import Ints
from analysis.document.mentions import TYPES, Mentions
from analysis.document.words import Words
from analysis.evaluation.counts import Counts, Metrics
from analysis.learning.weights import Models
from analysis.pipeline import find_mentions


def mention_metrics(excerpts: Sequence[EncodedExcerpt], models: Models) -> Metrics:
    """Return the precision, recall and F1 of mentions, overall and by type, and events' F1."""
    by_type = dict.fromkeys(TYPES, Counts())
    events = Counts()
    for excerpt in excerpts:
        _, tagged = read_excerpt(excerpt, models)
        mentions = find_mentions(tagged)
        # LitBank and some of fr-litbank's texts were annotated without times.
        has_times = any(mention.type == "TIME" for mention in excerpt.gold.mentions)
        for kind in (kind for kind in TYPES if has_times or kind != "TIME"):
            by_type[kind] += mention_counts(excerpt.gold, excerpt.words, mentions, [kind])
        events += event_counts(excerpt.gold, excerpt.words, tagged.events)
    marked = {mention.type for excerpt in excerpts for mention in excerpt.gold.mentions}
    overall = sum(by_type.values(), Counts())
    scored = {kind: counts for kind, counts in by_type.items() if kind in marked}
    metrics = {
        "mention_f1": overall.f1,
        "types": {kind: counts.f1 for kind, counts in scored.items()},
        "overall": _mention_scores(overall),
        "by_type": {kind: _mention_scores(counts) for kind, counts in scored.items()},
    }
    return metrics | {"event_f1": events.f1} if any(e.gold.events for e in excerpts) else metrics


def mention_counts(
    gold: Excerpt, words: Words, mentions: Mentions, types: Collection[str] = TYPES
) -> Counts:
    """A mention is right if its two ends and its type are."""
    rows = zip(mentions.firsts, mentions.lasts, mentions.types, strict=True)
    found = {(words.span(first, last), TYPES[kind]) for first, last, kind in rows}
    true = {(mention.span, mention.type) for mention in gold.mentions}
    return Counts.of(*({one for one in side if one[1] in types} for side in (found, true)))


def event_counts(gold: Excerpt, words: Words, events: Ints) -> Counts:
    return Counts.of({words.span(event, event) for event in events}, set(gold.events))


def _mention_scores(counts: Counts) -> Metrics:
    """`support` counts the true mentions. Where none was predicted, there is no precision."""
    return {
        "precision": counts.precision if counts.found else None,
        "recall": counts.recall if counts.true else None,
        "f1": counts.f1,
        "support": counts.true,
    }

"""Mention and event scores against annotated excerpts."""

from collections.abc import Collection

from analysis.corpora.litbank import Excerpt
from analysis.document.mentions import TYPES, Mentions
from analysis.document.words import Ints, Words
from analysis.evaluation.counts import Counts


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

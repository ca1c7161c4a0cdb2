"""Put people's corrections into the tagger's mentions, before characters are found among them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from analysis.document.evidence import Evidence
from analysis.document.language import Grammar
from analysis.document.mentions import FORMS, NAME, NOUN, PRONOUN, TYPES, Links, Mentions
from analysis.document.pronouns import PERSONAL_PRONOUNS
from analysis.document.spans import Span
from analysis.document.words import Words


def form_of(phrase: str, grammar: Grammar) -> str:
    """Return whether a mention that the tagger missed is a name, a noun or a pronoun."""
    if grammar.gloss(phrase) in PERSONAL_PRONOUNS:
        return FORMS[PRONOUN]
    return FORMS[NAME if phrase.split()[-1].rpartition("’")[2][:1].isupper() else NOUN]


def with_corrections(evidence: Evidence, labels: Mapping[Span, tuple[str, str] | None]) -> Evidence:
    """Return the evidence with a mention of this type and form at each span, or none for None.

    A mention that crosses an added one gives way. An added one has no antecedents.
    """
    if not labels:
        return evidence
    words, found = evidence.words, evidence.mentions
    indices = {span: index for index, span in enumerate(evidence.mention_spans())}
    types, is_kept, rows = found.types.copy(), np.ones(len(found), dtype=bool), []
    for span, label in labels.items():
        if span in indices:
            is_kept[indices[span]] &= label is not None
            types[indices[span]] = TYPES.index(label[0]) if label else 0
        elif label and (phrase := _phrase(words, span)):
            first, last, _ = phrase
            is_kept &= ~((found.firsts < first) & (first <= found.lasts) & (found.lasts < last))
            is_kept &= ~((first < found.firsts) & (found.firsts <= last) & (last < found.lasts))
            rows.append((*phrase, TYPES.index(label[0]), FORMS.index(label[1])))
    firsts, lasts, heads, *codes = np.array(rows, dtype=np.int32).reshape(-1, 5).T
    kinds, forms = (column.astype(np.uint8) for column in codes)
    added = Mentions(firsts, lasts, heads, kinds, forms, np.ones(len(rows), dtype=np.float32))
    every = Mentions.joined([replace(found, types=types), added])
    order = np.lexsort((-every.lasts, every.firsts))
    order = order[np.pad(is_kept, (0, len(rows)), constant_values=True)[order]]
    return replace(
        evidence, mentions=every[order], links=_relinked(evidence.links, order, len(rows))
    )


def _phrase(words: Words, span: Span) -> tuple[int, int, int] | None:
    """The first, last and head word of a span, if it is made of whole words."""
    first, last = int(words.starts.searchsorted(span.start)), int(words.ends.searchsorted(span.end))
    if not first <= last < len(words) or words.span(first, last) != span:
        return None
    roots = (word for word in range(last, first - 1, -1) if not first <= words.heads[word] <= last)
    return first, last, next(roots, last)


def _relinked(links: Links, order: np.ndarray, added: int) -> Links:
    """The links of the mentions in `order`, among just those. The last `added` have none."""
    rows = ((0, added), (0, 0))
    # The extra entry keeps the padding, -1, as it is.
    renumbered = np.full(len(links.antecedents) + added + 1, -1, dtype=links.antecedents.dtype)
    renumbered[order] = np.arange(len(order))
    antecedents = renumbered[np.pad(links.antecedents, rows, constant_values=-1)[order]]
    probabilities = np.pad(links.probabilities, rows)[order] * (antecedents >= 0)
    best = np.argsort(antecedents < 0, axis=1, kind="stable")
    return Links(*(np.take_along_axis(one, best, 1) for one in (antecedents, probabilities)))

"""Excerpts annotated in brat's format as fr-litbank is (Lattice, CC BY-SA).

`coref/` has the mentions and their chains; `citations/`, for some of the same texts, the
quotations and the mentions that are their sources.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from networkx.utils import UnionFind

from analysis.corpora.litbank import Excerpt, GoldMention
from analysis.corpora.pdnc import GoldCharacter, GoldQuotation, Novel
from analysis.document.language import Grammar
from analysis.document.mentions import TYPES
from analysis.document.names import unique_name
from analysis.document.person_names import name_words
from analysis.document.pronouns import PERSONAL_PRONOUNS
from analysis.document.spans import Span, trim

_WORD = re.compile(r"\w{1,2}['’]|[\w-]+(?:['’]\w+)?\.?|\S")
_PRONOUNS = PERSONAL_PRONOUNS | {
    "the",
    "somebody",
    "in",
    "there",
    "all",
    "everybody",
    "latter",
    "some",
}
_KINDS = {"name": "explicit", "noun": "anaphoric", "pronoun": "anaphoric"}


@dataclass(frozen=True)
class _Annotations:
    text: str
    spans: dict[str, tuple[str, tuple[Span, ...]]]  # by key, each with its label
    relations: list[tuple[str, str, str]]


def read_excerpt(root: Path, name: str, grammar: Grammar) -> Excerpt:
    marked = _read(root / "coref", name)
    text = marked.text
    spans = {key: _whole(text, parts) for key, (_, parts) in marked.spans.items()}
    chains = UnionFind()
    for _, first, second in marked.relations:
        chains.union(spans[first], spans[second])
    printed = Counter(_WORD.findall(text.replace(".", " ")))
    mentions = {
        span: GoldMention(
            span, label, _form(text[slice(*span)], printed, grammar), str(chains[span])
        )
        for key, (label, _) in marked.spans.items()
        if label in TYPES and (span := spans[key]).end > span.start
    }
    return Excerpt(name, text, tuple(mentions[span] for span in sorted(mentions)), ())


def read_quotations(root: Path, excerpt: Excerpt) -> Novel:
    """A quotation's speaker is its source's chain, or `_none` if it has no source."""
    marked = _read(root / "citations", excerpt.name)
    sources = {
        quotation: _whole(marked.text, marked.spans[source][1])
        for label, source, quotation in marked.relations
        if label == "Source"
    }
    cast = _cast(excerpt)
    quotations = []
    for key, (label, stretches) in marked.spans.items():
        if label == "Citation":
            speaker, kind = _speaker(excerpt, sources[key]) if key in sources else ("_none", "")
            speaker = cast[speaker].name if speaker in cast else speaker
            quotations.append(GoldQuotation(stretches, speaker, (), kind))
    quotations.sort(key=lambda quotation: quotation.stretches)
    return Novel(excerpt.name, marked.text, tuple(quotations), tuple(cast.values()), depth=None)


def _cast(excerpt: Excerpt) -> dict[str, GoldCharacter]:
    """Each chain that has a person's name in it."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in excerpt.mentions:
        if (mention.type, mention.form) == ("PER", "name"):
            names[mention.entity][excerpt.text[slice(*mention.span)]] += 1
    taken: set[str] = set()
    return {
        chain: GoldCharacter(
            unique_name(own.most_common(1)[0][0], taken), tuple(own), "unknown", ""
        )
        for chain, own in sorted(names.items(), key=lambda item: -item[1].total())
    }


def _speaker(excerpt: Excerpt, source: Span) -> tuple[str, str]:
    """By the mention that is most nearly the source. With none, the words stand for themselves."""

    def likeness(mention: GoldMention) -> float:
        return mention.span.overlap(source) / (
            max(*mention.span, *source) - min(*mention.span, *source)
        )

    best = max(excerpt.mentions, key=likeness)
    if not likeness(best):
        return excerpt.text[slice(*source)], _KINDS["noun"]
    return best.entity, _KINDS[best.form]


def _read(folder: Path, name: str) -> _Annotations:
    """Each line of the text is a paragraph, and is set off by an empty one here."""
    text = (folder / f"{name}.txt").read_text(encoding="utf-8")
    breaks = [match.start() for match in re.finditer("\n", text)]
    marked = _Annotations(text.replace("\n", "\n\n"), {}, [])
    for line in (folder / f"{name}.ann").read_text(encoding="utf-8").split("\n"):
        key, fields, *_ = f"{line}\t".split("\t")
        label, *values = fields.replace(";", " ").split() or [""]
        if key.startswith("T"):
            edges = [edge + bisect_left(breaks, edge) for edge in map(int, values)]
            marked.spans[key] = label, tuple(sorted(map(Span, edges[::2], edges[1::2])))
        elif key.startswith("R"):
            first, second = (value.partition(":")[2] for value in values)
            marked.relations.append((label, first, second))
    return marked


def _whole(text: str, parts: tuple[Span, ...]) -> Span:
    """Without white space at its ends, or the hyphen of "-il"."""
    start, end = trim(text, Span(parts[0].start, parts[-1].end))
    return Span(start + (text[start : start + 1] == "-"), end)


def _form(phrase: str, printed: Counter[str], grammar: Grammar) -> str:
    """The corpus does not say which mentions are names, so their capitals have to."""
    words = _WORD.findall(phrase)
    proper = [
        word
        for word in words
        if word[0].isupper() and printed[word.lower().rstrip(".")] < printed[word.rstrip(".")]
    ]
    if len(words) == 1 and grammar.gloss(words[0]) in _PRONOUNS:
        return "pronoun"
    if not proper or "," in words:
        return "noun"
    name = name_words(tuple(words), grammar)
    leading = [grammar.gloss(word) for word in words[: words.index(proper[0])]]
    is_place = len(leading) <= 4 and not grammar.place_nouns.isdisjoint(leading[:2])
    is_whole = (
        name.stop == len(words)
        and name.start <= 3
        and any(w in proper for w in words[name.start :])
    )
    return "name" if is_whole or is_place else "noun"

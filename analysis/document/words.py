"""A book's words, one array for each thing known about them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Ints
from analysis.document.language import Language
from analysis.document.spans import Span, readable

Codes = NDArray[np.uint8]

# Trained weights index these, so add to the end only. The first stands for any other value.
TAGS = tuple(
    """? . , : `` '' -LRB- -RRB- HYPH CC CD DT EX FW IN JJ JJR JJS MD NN NNP NNPS NNS PDT
    POS PRP PRP$ RB RBR RBS RP TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB""".split()
)
DEPENDENCIES = tuple(
    """dep ROOT acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp
    compound conj csubj dative det dobj expl intj mark neg nmod npadvmod nsubj nsubjpass
    nummod oprd parataxis pcomp pobj poss preconj predet prep prt punct quantmod relcl
    xcomp""".split()
)
TAG = {name: code for code, name in enumerate(TAGS)}
DEPENDENCY = {name: code for code, name in enumerate(DEPENDENCIES)}
MASCULINE, FEMININE = 1, 2
SUBJECTS = (DEPENDENCY["nsubj"], DEPENDENCY["nsubjpass"])
_STOPS = frozenset((".", "!", "?", "...", "…"))


@dataclass(frozen=True)
class Words:
    """Punctuation counts as words; white space and the underscores of italics do not."""

    text: str  # the whole book's, masked
    starts: Ints
    ends: Ints
    tags: Codes
    dependencies: Codes
    heads: Ints  # a root is its own head
    sentences: Ints
    paragraphs: Ints
    lemma_ids: Ints
    lemmas: tuple[str, ...]  # lower-case
    genders: Codes  # grammatical; 0 for none
    language: Language

    def __len__(self) -> int:
        return len(self.starts)

    @classmethod
    def joined(cls, text: str, parts: Sequence["Words"], language: Language) -> "Words":
        """Each part numbers its own words, sentences and lemmas."""
        lemmas: dict[str, int] = {}
        heads, sentences, lemma_ids = [], [], []
        words = ended = 0
        for part in parts:
            ids = np.array([lemmas.setdefault(lemma, len(lemmas)) for lemma in part.lemmas])
            lemma_ids.append(ids[part.lemma_ids])
            heads.append(part.heads + words)
            sentences.append(part.sentences + ended)
            words, ended = words + len(part), int(sentences[-1][-1]) + 1

        def column(arrays: Sequence[NDArray[Any]], kind: type = np.int32) -> NDArray[Any]:
            return np.concatenate([np.zeros(0, kind), *arrays]).astype(kind)

        return cls(
            text=text,
            starts=column([part.starts for part in parts]),
            ends=column([part.ends for part in parts]),
            tags=column([part.tags for part in parts], np.uint8),
            dependencies=column([part.dependencies for part in parts], np.uint8),
            heads=column(heads),
            sentences=column(sentences),
            paragraphs=column([part.paragraphs for part in parts]),
            lemma_ids=column(lemma_ids),
            lemmas=tuple(lemmas),
            genders=column([part.genders for part in parts], np.uint8),
            language=language,
        )

    @cached_property
    def forms(self) -> list[str]:
        """Each word as it is printed."""
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        # One string serves all uses of a form, which saves most of the memory.
        shared = cache(readable)
        return [shared(self.text[start:end]) for start, end in spans]

    @cached_property
    def lower(self) -> list[str]:
        """Each word in lower case, and glossed in English if any rule knows it."""
        grammar, speech = self.language.grammar, self.language.speech
        glosses = {form: grammar.gloss(form) for form in set(self.forms)}
        if not grammar.glosses:
            return [glosses[form] for form in self.forms]
        glosses |= {form: "said" for form, word in glosses.items() if word in speech.tag_verbs}
        lower = [glosses[form] for form in self.forms]
        verbs = (self.tags >= TAG["VB"]) & (self.tags <= TAG["VBZ"])
        for word in np.flatnonzero(verbs).tolist():
            lower[word] = "saying" if lower[word] in speech.verbs else lower[word]
        objects = (self.tags == TAG["PRP"]) & ~np.isin(self.dependencies, SUBJECTS)
        for word in np.flatnonzero(objects).tolist():
            form = self.forms[word].lower().replace("’", "'")
            lower[word] = grammar.object_glosses.get(form, lower[word])
        return lower

    @cached_property
    def stops(self) -> NDArray[np.int64]:
        """For each position, how many sentences have ended before it."""
        # spaCy's sentences are unreliable around quotation marks, and full stops are not.
        return np.cumsum([False, *(word in _STOPS for word in self.lower)])

    @cached_property
    def printed(self) -> Counter[str]:
        """How often each form occurs, in its own letter case."""
        return Counter(self.forms)

    @cached_property
    def senses(self) -> list[str]:
        """Each of `lemmas`, glossed likewise."""
        glosses = self.language.grammar.lemma_glosses
        return [glosses.get(lemma, lemma) for lemma in self.lemmas]

    def sense(self, word: int) -> str:
        return self.senses[self.lemma_ids[word]]

    def article(self, word: int) -> str:
        """The word as it is printed before a name, if it is an article: "le " for "du".

        One with a capital in mid-sentence is part of the name, and keeps it: "La Rochelle".
        """
        form, grammar = self.forms[word], self.language.grammar
        article = grammar.articles.get(form.lower().replace("’", "'"), "")
        is_inside = word > 0 and (self.lower[word - 1][-1].isalpha() or self.lower[word - 1] == ",")
        is_inside = is_inside and self.paragraphs[word - 1] == self.paragraphs[word]
        if article and grammar.has_small_titles and is_inside and form.istitle():
            return form + " " * article.endswith(" ")
        return article

    def lemma(self, word: int) -> str:
        return self.lemmas[self.lemma_ids[word]]

    def span(self, first: int, last: int) -> Span:
        return Span(int(self.starts[first]), int(self.ends[last]))

    def within(self, span: Span) -> range:
        """The words that start inside the span."""
        first, end = np.searchsorted(self.starts, span)
        return range(int(first), int(end))

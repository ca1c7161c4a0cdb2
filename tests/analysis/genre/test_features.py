import re

import numpy as np
import pytest

from analysis.document.words import TAG, Words
from analysis.genre.features import BASELINE, FacetMention, lemma_counts, occurrences
from analysis.languages import DEFAULT

TEXT = "At night , tired Ada and Tom left Emma 's room for the streets of London , and it slept"
TAGS = "IN NN , JJ NN CC NNP VBD NNP POS NN IN DT NNS IN NNP , CC NN VBD"
LEMMAS = {"left": "leave", "streets": "street", "slept": "sleep"}


def words_of(text, tags):
    spans = np.array([match.span() for match in re.finditer(r"\S+", text)])
    lemmas = [LEMMAS.get(word, word.lower()) for word in text.split()]
    distinct, blank = tuple(dict.fromkeys(lemmas)), np.zeros(len(lemmas), dtype=np.int32)
    return Words(
        text=text,
        starts=spans[:, 0],
        ends=spans[:, 1],
        tags=np.array([TAG[tag] for tag in tags.split()]),
        lemma_ids=np.array(list(map(distinct.index, lemmas))),
        lemmas=distinct,
        language=DEFAULT,
        **dict.fromkeys(("dependencies", "heads", "sentences", "paragraphs", "genders"), blank),
    )


def mention(phrase, kind, form, **roles):
    attached = [[role, "", *re.search(word, TEXT).span()] for role, word in roles.items()]
    return FacetMention(*re.search(rf"\b{phrase}\b", TEXT).span(), kind, form, attached)


MENTIONS = [
    mention("night", "TIME", "noun"),
    mention("Ada", "PER", "name", agent="left", adjective="tired"),
    mention("Tom", "PER", "name", agent="left"),
    mention("Emma", "PER", "name", possession="room"),
    mention("Emma 's room", "FAC", "noun"),
    mention("London", "GPE", "name"),
    mention("the streets of London", "FAC", "noun"),
    mention("it", "VEH", "pronoun", agent="slept"),
]


@pytest.mark.parametrize(
    ("facet", "expected"),
    [
        ("FAC", {"room": 1, "street": 1}),  # no grammar, and nothing of the mentions inside
        ("GPE", {"london": 1}),
        ("TIME", {"night": 1}),
        ("VEH", {}),  # a pronoun, even if the tagger takes it for a noun
        ("AGENT", {"leave": 1}),  # once for two subjects, and not for what is no longer a person
        ("ADJ", {"tired": 1}),
        ("PATIENT", {}),
    ],
)
def test_a_facets_words(facet, expected):
    words = words_of(TEXT, TAGS)
    assert lemma_counts(words, occurrences(words, MENTIONS)[facet]) == expected


def test_the_baseline_has_no_names_or_punctuation():
    words = words_of(TEXT, TAGS)
    counts = lemma_counts(words, occurrences(words, MENTIONS)[BASELINE])
    assert counts["and"] == 2
    assert not {"ada", "tom", "london", ","} & set(counts)


def test_a_book_without_mentions_has_only_a_baseline():
    found = occurrences(words_of(TEXT, TAGS), [])
    assert [name for name, places in found.items() if len(places)] == [BASELINE]

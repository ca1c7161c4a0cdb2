"""Features of the coreference model: of each mention, and of each candidate antecedent."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.document.gender import grammatical_genders, word_femaleness
from analysis.document.mentions import FORMS, NAME, PER, PRONOUN, TYPES, Mentions
from analysis.document.person_names import standard_title
from analysis.document.pronouns import (
    FAMILIES,
    HE,
    HE_OR_SHE,
    IT,
    ME,
    NO_PRONOUN,
    RELATIVE,
    SHE,
    THEY,
    WE,
    YOU,
    pronoun_families,
)
from analysis.document.turns import Turn
from analysis.document.words import DEPENDENCIES, DEPENDENCY, FEMININE, MASCULINE, TAG, TAGS, Words
from analysis.languages.english.speech import SPEECH_VERBS

Column = NDArray[np.int64]

UNKNOWN, MALE, FEMALE = 0, MASCULINE, FEMININE
SINGULAR, PLURAL = 1, 2
_GENDERS = {None: UNKNOWN, 0.0: MALE, 1.0: FEMALE}

_OPENERS = (
    "the",
    "a an another one",
    "this these",
    "that those",
    "my our",
    "your thy",
    "his her his/her their its",
    "no any every each some all many such other",
)
_OPENER = {word: code for code, group in enumerate(_OPENERS, 1) for word in group.split()}
_WIDTHS = (2, 3, 4, 6, 10)
_REPEATS = (1, 2, 4)
_RECENT_WORDS = 1500  # repeats are counted this far back, since a training excerpt is no longer
_TAG_REACH = 6  # words between a speech tag and its speech
_PRONOUN_REACH = 25  # words within which the next "he" or "she" hints at a name's gender

MENTION_FEATURES = (
    len(TYPES),
    len(FORMS),
    FAMILIES,
    len(TAGS),
    len(DEPENDENCIES),
    len(DEPENDENCIES),
    len(_OPENERS) + 1,
    len(_WIDTHS) + 1,
    len(_REPEATS) + 1,
    len(_REPEATS) + 1,
    *(3, 3, 4, 2, 2, 2, 2),
)

# How many earlier mentions of each sort are candidates. A bound keeps the work linear.
_NEAREST = 16
_NEAREST_NOUNS = 16
_NEAREST_NAMES = 6
_NEAREST_ALIKE = 3

_RANKS = (1, 2, 3, 4, 6, 9, 14, 22)
_WORDS = (2, 3, 5, 8, 16, 32, 64, 128, 256, 512)
_SENTENCES = (1, 2, 3, 5, 9)
_FEW = (1, 2, 3, 5)
_TURNS = 5  # apart, beyond which parity says little
_ROLES = 4  # narration, tag, speech, vocative

PAIR_FEATURES = (
    len(_RANKS) + 1,
    len(_WORDS) + 1,
    len(_SENTENCES) + 1,
    *[len(_FEW) + 1] * 5,
    _TURNS + 1,
    _ROLES * _ROLES,
    *(4, 8, 4, 3, 3, 3, 3, 8, 2, 2),
)


@dataclass(frozen=True)
class MentionFeatures:
    """One row a mention. Strings and words are numbered, so that equal numbers mean a match."""

    mentions: Mentions
    families: Column
    genders: Column
    numbers: Column
    strings: Column
    head_words: Column
    first_names: Column  # the first word of a name after its titles, or else the head
    titles: Column  # 0 for none
    sentences: Column
    paragraphs: Column
    in_speech: NDArray[np.bool_]
    turns: Column  # the turn that holds it or that it tags, or else the last to have begun
    is_tag: NDArray[np.bool_]  # whether it is the "she" of a "said she"
    is_vocative: NDArray[np.bool_]
    categorical: Column  # mentions x MENTION_FEATURES


@dataclass(frozen=True)
class MentionPairs:
    """Mentions paired with their candidate antecedents, and each pair's categorical features."""

    candidates: Column  # mentions x slots, nearest first, padded with -1
    # One row for each filled slot, in order:
    anaphors: Column
    antecedents: Column
    features: NDArray[np.uint8]  # pairs x PAIR_FEATURES


def mention_features(words: Words, turns: Sequence[Turn], mentions: Mentions) -> MentionFeatures:
    """Compute the features of each mention on its own, from the text and its parse."""
    heads = mentions.heads
    spans = zip(mentions.firsts.tolist(), mentions.lasts.tolist(), strict=True)
    phrases = [tuple(map(_plain, words.forms[first : last + 1])) for first, last in spans]
    head_forms = [_plain(words.forms[head]) for head in heads.tolist()]
    head_glosses = [_plain(words.lower[head]) for head in heads.tolist()]
    openers = np.array([_OPENER.get(words.lower[first], 0) for first in mentions.firsts.tolist()])
    first_names, titles = _name_parts(words, mentions)
    head_words, first_words = _numbered([*head_forms, *first_names]).reshape(2, -1)
    strings = _numbered(phrases)
    families = pronoun_families(words, mentions).astype(np.int64)
    genders = _genders(words, mentions, families, strings, head_glosses, titles)
    numbers = _numbers(words, mentions, families)

    spoken, begun = spoken_words(words, turns)
    tagged = _tagged_turns(words, mentions, spoken, begun)
    is_vocative = spoken[heads] & (mentions.forms != PRONOUN) & _is_set_off(words, mentions)
    categorical = np.column_stack(
        [
            mentions.types,
            mentions.forms,
            families,
            words.tags[heads],
            words.dependencies[heads],
            words.dependencies[words.heads[heads]],
            openers * (mentions.lasts > mentions.firsts),
            np.digitize(mentions.lasts - mentions.firsts + 1, _WIDTHS),
            np.digitize(_recent_repeats(strings, mentions), _REPEATS),
            np.digitize(_recent_repeats(head_words, mentions), _REPEATS),
            genders,
            numbers,
            spoken[heads] * 2 + (is_vocative | (tagged >= 0)),
            [form.endswith(("self", "selves")) for form in head_glosses],
            np.maximum.accumulate(np.r_[-1, mentions.lasts[:-1]]) >= mentions.lasts,
            np.diff(words.sentences[heads], prepend=-1) != 0,
            np.diff(begun[heads] * 2 + spoken[heads], prepend=-1) != 0,
        ]
    )
    return MentionFeatures(
        mentions=mentions,
        families=families,
        genders=genders,
        numbers=numbers,
        strings=strings,
        head_words=head_words,
        first_names=first_words,
        titles=_numbered(["", *titles])[1:],
        sentences=words.sentences[heads].astype(np.int64),
        paragraphs=_dialogue_paragraphs(words, spoken)[heads],
        in_speech=spoken[heads],
        turns=np.where(tagged >= 0, tagged, begun[heads]),
        is_tag=tagged >= 0,
        is_vocative=is_vocative,
        categorical=categorical.astype(np.int64),
    )


def find_candidates(features: MentionFeatures) -> Column:
    """Return each mention's candidate antecedents, nearest first and padded with -1."""
    mentions = features.mentions
    is_person = (mentions.types == PER).astype(np.int64)
    everyone = np.ones(len(mentions), dtype=bool)
    is_pronoun = features.families != NO_PRONOUN
    alike = np.where(is_pronoun, -features.families, features.head_words)
    alike_in_voice = np.where(is_pronoun, alike * 2 - features.in_speech, features.strings)
    found = np.hstack(
        [
            _latest(is_person, everyone, _NEAREST),
            _latest(is_person, ~is_pronoun, _NEAREST_NOUNS),
            _latest(is_person, mentions.forms == NAME, _NEAREST_NAMES),
            _latest(alike, everyone, _NEAREST_ALIKE),
            _latest(alike_in_voice, everyone, _NEAREST_ALIKE),
            _latest(features.first_names, everyone, _NEAREST_ALIKE),
        ]
    )
    found.sort(axis=1)
    found[:, 1:][np.diff(found, axis=1) == 0] = -1
    return -np.sort(-found, axis=1)


def make_pairs(
    words: Words, features: MentionFeatures, candidates: Column, first: int = 0
) -> MentionPairs:
    """Compute the pair features of the mentions from `first` on, whose candidates are given."""
    filled = candidates >= 0
    rows, ranks = np.nonzero(filled)
    this, that = rows + first, candidates[filled]
    mentions = features.mentions

    def same(column: NDArray[np.generic]) -> NDArray[np.bool_]:
        return np.asarray(column[this] == column[that])

    def apart(column: NDArray[np.integer]) -> Column:
        return np.asarray(column[this] - column[that])

    def agreement(column: Column) -> Column:
        """0 where either is unknown, 1 where they agree, 2 where they differ."""
        return np.where((column[this] == 0) | (column[that] == 0), 0, 2 - same(column))

    def nearer(chosen: NDArray[np.bool_]) -> Column:
        """How many of the chosen candidates come between the two."""
        table = np.zeros(candidates.shape, dtype=np.int64)
        table[filled] = chosen
        return np.digitize(table.cumsum(axis=1)[filled] - chosen, _FEW)

    gender, number, family = map(agreement, (features.genders, features.numbers, features.families))
    for one, other in ((this, that), (that, this)):
        is_third = np.isin(features.families[other], (HE, SHE, IT))
        family[(features.families[one] == HE_OR_SHE) & is_third] = 1
        family[features.families[one] == RELATIVE] = 0
    agrees = (gender != 2) & (number != 2) & (family != 2) & same(mentions.types)
    is_subject = words.dependencies[mentions.heads[that]] == DEPENDENCY["nsubj"]
    first_names, head_words = features.first_names, features.head_words
    crossed = (first_names[this] == head_words[that]) | (head_words[this] == first_names[that])
    columns = [
        np.digitize(ranks, _RANKS),
        np.digitize(apart(mentions.firsts), _WORDS),
        np.digitize(apart(features.sentences), _SENTENCES),
        np.digitize(apart(features.paragraphs), _FEW),
        nearer(agrees),
        nearer(agrees & (mentions.forms[that] != PRONOUN)),
        nearer(agrees & is_subject & same(features.in_speech)),
        nearer(same(head_words) | (family == 1)),
        np.minimum(np.abs(apart(features.turns)), _TURNS),
        _roles(features, this) * _ROLES + _roles(features, that),
        same(features.strings) * 2 + same(words.lemma_ids[mentions.firsts]),
        same(head_words) * 4 + same(first_names) * 2 + crossed,
        (features.titles[this] + features.titles[that] > 0) * 2 + same(features.titles),
        gender,
        number,
        family,
        (mentions.lasts[that] >= mentions.lasts[this]) * (1 + same(mentions.heads)),
        _syntax(words, mentions.heads[this], mentions.heads[that]),
        same(mentions.types),
        words.dependencies[mentions.heads[this]] == words.dependencies[mentions.heads[that]],
    ]
    categorical = np.column_stack([column.astype(np.uint8) for column in columns])
    return MentionPairs(candidates, this, that, categorical)


def spoken_words(words: Words, turns: Sequence[Turn]) -> tuple[NDArray[np.bool_], Column]:
    """Return whether each word is spoken, and the turn of the last stretch to have begun, or -1."""
    stretches = sorted((one, at) for at, turn in enumerate(turns) for one in turn.stretches)
    edges = [edge for stretch, _ in stretches for edge in stretch]
    firsts = words.starts.searchsorted(np.array(edges, dtype=np.int32))
    passed = np.bincount(firsts, minlength=len(words))[: len(words)].cumsum()
    return passed % 2 == 1, np.array([-1, *(at for _, at in stretches)])[(passed + 1) // 2]


def _plain(form: str) -> str:
    return form.lower().rstrip(".")


def _numbered(keys: Iterable[Hashable]) -> Column:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)


def _name_parts(words: Words, mentions: Mentions) -> tuple[list[str], list[str]]:
    """From the capitalised words that lead up to each head: the first name, and the title."""
    first_names, titles = [], []
    for first, head in zip(mentions.firsts.tolist(), mentions.heads.tolist(), strict=True):
        start = head
        while start > first and _is_of_name(words, start - 1):
            start -= 1
        leading = [_plain(word) for word in words.lower[start:head] if word != "of"]
        last = _plain(words.forms[head])
        names = (word for word in leading if not standard_title(word) and word not in _OPENER)
        first_names.append(next(names, last))
        titles.append(next(filter(None, map(standard_title, leading)), ""))
    return first_names, titles


def _is_of_name(words: Words, word: int) -> bool:
    grammar = words.language.grammar
    is_small = words.forms[word] in grammar.particles or standard_title(words.lower[word])
    return words.forms[word][0].isupper() or bool(grammar.has_small_titles and is_small)


def _genders(
    words: Words,
    mentions: Mentions,
    families: Column,
    strings: Column,
    heads: list[str],
    titles: list[str],
) -> Column:
    """From a pronoun, title, noun or agreement, or else from the pronouns that tend to follow."""
    telling = [title or head for title, head in zip(titles, heads, strict=True)]
    stated = {word: _GENDERS[word_femaleness(word)] for word in set(telling)}
    genders = np.array([stated[word] for word in telling])
    genders = np.where(genders == UNKNOWN, grammatical_genders(words, mentions), genders)
    near = np.diff(mentions.firsts) < _PRONOUN_REACH
    he, she = (np.bincount(strings, np.r_[near & (families[1:] == f), 0]) for f in (HE, SHE))
    hinted = np.select([he > 2 * she, she > 2 * he], [MALE, FEMALE], UNKNOWN)[strings]
    open_names = (genders == UNKNOWN) & (mentions.forms == NAME) & (mentions.types == PER)
    return np.where(open_names, hinted, genders)


def _numbers(words: Words, mentions: Mentions, families: Column) -> Column:
    conjuncts = np.flatnonzero(words.dependencies == DEPENDENCY["conj"])
    first_conjuncts = np.full(len(words), len(words))
    np.minimum.at(first_conjuncts, words.heads[conjuncts], conjuncts)
    joined = first_conjuncts[mentions.heads] <= mentions.lasts
    tags = words.tags[mentions.heads]
    plural = np.isin(families, (WE, THEY)) | np.isin(tags, (TAG["NNS"], TAG["NNPS"])) | joined
    singular = np.isin(families, (ME, HE, SHE, HE_OR_SHE)) | np.isin(tags, (TAG["NN"], TAG["NNP"]))
    return np.select([families == YOU, plural, singular], [UNKNOWN, PLURAL, SINGULAR], UNKNOWN)


def _tagged_turns(
    words: Words, mentions: Mentions, spoken: NDArray[np.bool_], begun: Column
) -> Column:
    """The turn beside each mention of the narration that goes with a verb of speech, or -1."""
    index = np.arange(len(words))
    speaks = np.array([word in SPEECH_VERBS for word in words.lower])
    last = len(words) - 1
    heads = mentions.heads
    subject = words.dependencies[heads] == DEPENDENCY["nsubj"]
    inverted = speaks[np.maximum(mentions.firsts - 1, 0)] & (words.tags[heads] != TAG["PRP$"])
    is_tag = (inverted | (subject & speaks[words.heads[heads]])) & ~spoken[heads]

    before = np.maximum.accumulate(np.where(spoken, index, 0))[heads]
    after = np.minimum.accumulate(np.where(spoken, index, last)[::-1])[::-1][heads]
    paragraphs = words.paragraphs
    follows = spoken[before] & (paragraphs[before] == paragraphs[heads])
    follows &= mentions.firsts - before <= _TAG_REACH
    leads = spoken[after] & (after - mentions.lasts <= 2 * _TAG_REACH)
    return np.select([is_tag & follows, is_tag & leads], [begun[before], begun[after]], -1)


def _is_set_off(words: Words, mentions: Mentions) -> NDArray[np.bool_]:
    """Whether punctuation stands on both sides."""
    marks = np.r_[True, words.dependencies == DEPENDENCY["punct"], True]
    return np.asarray(marks[mentions.firsts] & marks[mentions.lasts + 2])


def _recent_repeats(keys: Column, mentions: Mentions) -> Column:
    stride = int(mentions.firsts[-1]) + _RECENT_WORDS + 1
    places = keys * stride + mentions.firsts
    ordered = np.sort(places)
    return np.searchsorted(ordered, places) - np.searchsorted(ordered, places - _RECENT_WORDS)


def _dialogue_paragraphs(words: Words, spoken: NDArray[np.bool_]) -> Column:
    """Paragraphs counted only where speech meets the break, as LitBank shows no others."""
    # A quotation mark stands between the break and the speech.
    padded = np.pad(spoken, 2)
    beside_speech = padded[:-4] | padded[3:-1]
    return np.cumsum((np.diff(words.paragraphs, prepend=0) != 0) & beside_speech)


def _latest(keys: Column, eligible: NDArray[np.bool_], count: int) -> Column:
    """For each mention, the last `count` eligible ones before it that have its key, or -1."""
    places = keys * len(keys) + np.arange(len(keys))
    ordered = np.r_[places.min() - len(keys), np.sort(places[eligible])]
    steps = np.searchsorted(ordered, places)[:, None] - np.arange(1, count + 1)
    found_keys, found = np.divmod(ordered[np.maximum(steps, 0)], len(keys))
    return np.where(found_keys == keys[:, None], found, -1)


def _roles(features: MentionFeatures, chosen: Column) -> Column:
    return features.in_speech[chosen] * 2 + (features.is_tag[chosen] | features.is_vocative[chosen])


def _syntax(words: Words, this: NDArray[np.integer], that: NDArray[np.integer]) -> Column:
    """How far above the later head the earlier is attached, which is what binding turns on."""
    above = [words.heads[this]]
    for _ in range(4):
        above.append(words.heads[above[-1]])
    governor = words.heads[that]
    cases = [above[0] == that, governor == this, *(governor == word for word in above)]
    return np.select(cases, range(1, len(cases) + 1), 0)

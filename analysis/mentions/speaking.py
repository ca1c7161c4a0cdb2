"""Whatever speaks is a person: "said the Dormouse". LitBank marks no animals or things."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from analysis.document.mentions import NAME, NOUN, PER, Mentions
from analysis.document.names import fold
from analysis.document.turns import TurnLayout
from analysis.document.words import DEPENDENCY, TAG, Words
from analysis.languages.english.speech import TAG_VERBS

_DETERMINERS = frozenset("the a an his her his/her my our their".split())
_NOUNS = frozenset(TAG[name] for name in ("NN", "NNP", "NNS", "NNPS"))
_MODIFIERS = _NOUNS | {TAG[name] for name in ("JJ", "JJR", "JJS", "HYPH")}
_MODIFYING = (DEPENDENCY["amod"], DEPENDENCY["compound"])
_LONGEST = 5  # words
_CONFIDENCE = 0.5
_MENTIONS_AT_ONCE = 500

Phrase = tuple[str, ...]


def speaking_phrases(words: Words, layout: TurnLayout) -> Mentions:
    """Every use of a noun phrase that is somewhere the subject of a speech tag."""
    forms, lower = words.forms, layout.lower
    by_head: dict[str, set[Phrase]] = {}
    for subject in _subjects(words, layout):
        first = lower[subject.start] if lower[subject.start] in _DETERMINERS else None
        phrase = (first or forms[subject.start], *forms[subject.start + 1 : subject.stop])
        if first or phrase[-1][0].isupper():
            by_head.setdefault(phrase[-1], set()).add(phrase)

    rows = []
    for head, form in enumerate(forms):
        for phrase in sorted(by_head.get(form, ()), key=lambda each: (-len(each), each)):
            start = head + 1 - len(phrase)
            opens = start >= 0 and phrase[0] in (forms[start], lower[start])
            is_whole = words.dependencies[head] not in _MODIFYING or form[0].isupper()
            if opens and is_whole and tuple(forms[start + 1 : head + 1]) == phrase[1:]:
                rows.append((start, head, head, PER, NAME if form[0].isupper() else NOUN))
                break
    firsts, lasts, heads, types, kinds = np.array(rows, dtype=np.int32).reshape(-1, 5).T
    confidences = np.full(len(rows), _CONFIDENCE, dtype=np.float32)
    return Mentions(
        firsts, lasts, heads, types.astype(np.uint8), kinds.astype(np.uint8), confidences
    )


def with_speaking(found: Mentions, speaking: Mentions) -> Mentions:
    """The tagger's mentions, and the speaking phrases that it passed over."""
    if not len(speaking):
        return found
    # Each is compared with each, so the book is cut into runs, at words where no mention is open.
    both = Mentions.joined([found, speaking])
    both = both[np.argsort(both.firsts, kind="stable")]
    free = both.firsts[1:][np.maximum.accumulate(both.lasts)[:-1] < both.firsts[1:]]
    cuts = [0, *free[_MENTIONS_AT_ONCE::_MENTIONS_AT_ONCE].tolist(), int(both.firsts[-1]) + 1]
    return Mentions.joined(
        [_together(_within(found, *run), _within(speaking, *run)) for run in pairwise(cuts)]
    )


def _within(mentions: Mentions, start: int, stop: int) -> Mentions:
    return mentions[(mentions.firsts >= start) & (mentions.firsts < stop)]


def _together(found: Mentions, speaking: Mentions) -> Mentions:
    firsts, lasts = speaking.firsts[:, None], speaking.lasts[:, None]
    # In "her dog" only the head counts, since "her" is a mention of its own.
    is_head = (found.heads == lasts) | (found.lasts == lasts)
    in_name = (found.forms == NAME) & (found.firsts <= lasts) & (firsts <= found.lasts)
    crosses = (found.firsts < firsts) & (firsts <= found.lasts) & (found.lasts < lasts)
    crosses |= (firsts < found.firsts) & (found.firsts <= lasts) & (lasts < found.lasts)
    # "The Dodger" is no ship if he speaks.
    found = replace(found, types=np.where(is_head.any(axis=0), PER, found.types).astype(np.uint8))
    joined = Mentions.joined([found, speaking[~(is_head | in_name | crosses).any(axis=1)]])
    return joined[np.lexsort((-joined.lasts, joined.firsts))]


def _subjects(words: Words, layout: TurnLayout) -> list[range]:
    """The noun phrases of "said the cook" and "the cook said", right after speech."""
    lower = [*layout.lower, ""]
    found = []
    for end in layout.stretches[:, 2].tolist():
        start = next((w for w in range(end, min(end + 3, len(words))) if lower[w].isalpha()), -1)
        if start < 0 or words.paragraphs[start] != words.paragraphs[end - 1]:
            continue
        is_inverted = lower[start] in TAG_VERBS
        subject = start + is_inverted
        following = [*words.forms[subject : subject + 2], "", ""]
        subject += fold(following[0]) in words.language.grammar.particles and following[1].istitle()
        phrase = _noun_phrase(words, lower, subject)
        if (
            phrase
            and layout.turn_of[start] < 0
            and (is_inverted or lower[phrase.stop] in TAG_VERBS)
        ):
            found.append(phrase)
    return found


def _noun_phrase(words: Words, lower: list[str], start: int) -> range:
    first = stop = start + (lower[start] in _DETERMINERS)
    for word in range(first, min(start + _LONGEST, len(words))):
        is_capital = words.forms[word][0].isupper()
        if lower[word] in TAG_VERBS or not (words.tags[word] in _MODIFIERS or is_capital):
            break
        # "The Queen" is complete, whatever the parser makes of the next word.
        if stop > first and words.forms[stop - 1][0].isupper() and words.forms[word].islower():
            break
        is_noun = words.tags[word] in _NOUNS or lower[word] in ("other", "latter")
        if is_noun or (is_capital and lower[word] not in ("i", "it")):
            stop = word + 1
    return range(start, stop) if stop > first else range(0)

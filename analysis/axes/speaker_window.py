"""Paper 000's guess at a speaker's gender, kept for comparison with the speakers in force."""

import re
from itertools import chain, zip_longest

from analysis.document.language import Language
from analysis.document.person_names import usual_femaleness
from analysis.document.spans import Span
from analysis.languages import DEFAULT

WORDS_A_SIDE = 10
_REACH = 200  # characters in which those words are sought
_WORD = re.compile(r"[^\W_]+")


def window_gender(text: str, first: Span, following: int, language: Language = DEFAULT) -> str:
    """By the nearest "he", "she" or given name outside a turn's first stretch of speech.

    `following` is where the next speech starts. The words after the stretch win a tie.
    """
    before = _WORD.findall(text[max(0, first.start - _REACH) : first.start])[::-1]
    after = _WORD.findall(text[first.end : min(following, first.end + _REACH)])
    for word in chain(*zip_longest(after[:WORDS_A_SIDE], before[:WORDS_A_SIDE], fillvalue="")):
        name = usual_femaleness(word.lower(), language.grammar) if word.istitle() else None
        if (femaleness := language.meaning.subjects.get(word.lower(), name)) is not None:
            return "female" if femaleness else "male"
    return "unknown"

"""Locative contexts: whether the words round a name treat it as a place."""

from collections.abc import Callable

from analysis.document.words import DEPENDENCY, TAG, Words

_AT = frozenset("in at near into inside within".split())
_TOWARDS = frozenset("to towards toward from".split())
_MOVING = frozenset(
    """go come walk ride drive return travel sail journey remove move hurry hasten proceed arrive
    set get run fly flee repair way road back down up""".split()
)
_REACHING = frozenset("reach enter".split())
# What hangs on these is said, thought or wished, and need not be so.
_IMAGINING = frozenset(
    """say tell talk speak think wish hope suppose imagine remember hear write ask mean intend
    propose want know believe dream expect plan""".split()
)
_ADDRESSING = _IMAGINING | frozenset("reply cry repeat whisper address give show make take".split())
_UNREAL = (DEPENDENCY["neg"], DEPENDENCY["aux"], DEPENDENCY["mark"])
_UNREAL_WORDS = frozenset("not never would should could might may will shall must to if".split())
_CLAUSES_UP = 4  # words that are climbed, in search of the verb


def is_located(words: Words, first: int) -> bool:
    """Return whether somebody is at the name that starts at `first`, or moves to or from it."""
    return _is_located(words, first, _MOVING.__contains__)


def may_be_located(words: Words, first: int) -> bool:
    """As `is_located`, but more lenient where one word means both "at" and "to": "à Rouen"."""
    return _is_located(words, first, lambda verb: verb not in _ADDRESSING)


def sets_scene(words: Words, first: int) -> bool:
    """Return whether the clause states as a fact that something is at the name from `first` on."""
    # The preposition may be fused with the name's article: "au Havre".
    is_at = any(words.sense(word) in _AT for word in range(max(0, first - 1), first + 1))
    if not (is_at or is_located(words, first)) or words.sense(first - 1) == "from":
        return False
    verb = _verb_over(words, first)
    if verb is None:
        return False
    above = int(words.heads[verb])
    is_reported = words.dependencies[verb] in (DEPENDENCY["ccomp"], DEPENDENCY["xcomp"])
    is_aside = words.dependencies[verb] in (DEPENDENCY["relcl"], DEPENDENCY["acl"])
    is_unreal = any(
        words.heads[word] == verb
        and words.dependencies[word] in _UNREAL
        and words.sense(word) in _UNREAL_WORDS
        for word in range(max(0, verb - 8), min(len(words), verb + 2))
    )
    is_imagined = words.sense(verb) in _IMAGINING or (
        is_reported and words.sense(above) in _IMAGINING
    )
    return not (is_aside or is_unreal or is_imagined)


def _is_located(words: Words, first: int, means_at: Callable[[str], bool]) -> bool:
    before = first - 1 - (first > 1 and words.sense(first - 1) == "the")
    if before < 0:
        return False
    word, governor = words.sense(before), int(words.heads[before])
    if words.language.grammar.is_universal:  # the preposition hangs on its noun
        governor = int(words.heads[governor])
    if word in _AT and words.lower[before] in ("to", "the"):
        return means_at(words.sense(governor))
    moves = word in _TOWARDS and words.sense(governor) in _MOVING
    return word in _AT or word in _REACHING or moves


def _verb_over(words: Words, word: int) -> int | None:
    for _ in range(_CLAUSES_UP):
        word = int(words.heads[word])
        if TAG["VB"] <= words.tags[word] <= TAG["VBZ"]:
            return word
    return None

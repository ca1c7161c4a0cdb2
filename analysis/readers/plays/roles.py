"""From the names as a play prints them to one readable name for each speaker."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from analysis.document.names import distinct, fold
from analysis.readers.document import Role, one_line

_WORD = re.compile(r"[^\W\d_]+")
_JOINT = re.compile(r",? (?:and|&) |, | ?/ ?", re.IGNORECASE)
_PARTICLES = frozenset("and of the to de du la le et und von van".split())
_TITLES = frozenset("mr mrs ms dr st rev prof".split())
_ORDINALS = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth".split()
_NUMBERED = re.compile(r"\A([1-9])(?:st|nd|rd|d|th)?\.? (?=\w)", re.IGNORECASE)
# Parts that the directions give only in the plural, or not at all.
_WALK_ONS = (
    "first second third fourth attendant captain citizen clown gentleman gentlewoman lady lord "
    "messenger murderer musician officer player sailor senator servant soldier watchman witch "
    "all both"
).split()

# One wrong letter in a name of seven; closer pairs, such as Salanio and Salarino, are in the cast.
_MISPRINT_LIKENESS = 0.85
# A misprint occurs once or twice, and is of a name that occurs a good deal more often.
_RARE, _COMMON = 2, 5
# Unless a fifth of the speeches have such labels, only a very short one is an abbreviation.
_ABBREVIATED_SHARE, _SHORT = 0.2, 4
# More names than any real cast has; with a bound, odd files cannot make the comparisons slow.
_LARGEST_CAST = 300


def readable_name(label: str) -> str:
    """A label as a name: "1 CLOWN." gives "First Clown". Only words in capitals are recased."""
    name = one_line(label.replace("_", " ")).strip(" .:,")
    name = _NUMBERED.sub(lambda match: f"{_ORDINALS[int(match[1]) - 1]} ", name)

    def recase(word: re.Match[str]) -> str:
        is_possessive = word[0] == "S" and name[word.start() - 1] in "'’"
        if word.start() and (is_possessive or word[0].lower() in _PARTICLES):
            return word[0].lower() if word[0].isupper() else word[0]
        is_numeral = word.start() and re.fullmatch("[IVX]+", word[0])
        return word[0].capitalize() if word[0].isupper() and not is_numeral else word[0]

    return _WORD.sub(recase, name)


def joint_name(names: Iterable[str]) -> str:
    """The name of several who speak at once: "A, B and C"."""
    *others, last = distinct(names)
    return f"{', '.join(others)} and {last}" if others else last


def name_speakers(labels: Counter[str], *, unspoken: str, spoken: str) -> dict[str, str]:
    """Each label's speaker. `unspoken` is the cast list and directions, which spell names out."""
    printed = Counter(word.lower() for word in _WORD.findall(unspoken) if word[0].isupper())
    said = {word.lower() for word in re.findall(r"(?<=[a-z,] )[A-Z][^\W\d_]+", spoken)}
    words: Counter[str] = Counter()
    for label, count in labels.items():
        for word in _WORD.findall(readable_name(label)):
            words[word.lower()] += count
    whole = printed.keys() | said | _PARTICLES | _TITLES | set(_WALK_ONS)
    doubtful = [w for w, _ in words.most_common(_LARGEST_CAST) if len(w) > 1 and w not in whole]
    abbreviates = sum(words[word] for word in doubtful) >= labels.total() * _ABBREVIATED_SHARE
    short = [word for word in doubtful if abbreviates or len(word) <= _SHORT]
    full = _misprints(doubtful, words) | _expansions(short, printed, set(words))
    spellings: dict[str, str] = {}
    speakers = {}
    for label, _ in labels.most_common():
        name = joint_name(_spelt_out(part, full) for part in _JOINT.split(readable_name(label)))
        speakers[label] = spellings.setdefault(fold(name), name)
    return speakers


def _expansions(short: list[str], printed: Counter[str], taken: set[str]) -> dict[str, str]:
    """The longest choose first, so that beside "Corn." for Cornwall, "Cor." is Cordelia."""
    names = [word for word, _ in printed.most_common() if word not in _PARTICLES]
    singular = [name for name in names if name.removesuffix("s") not in _WALK_ONS]
    full = {}
    for word in sorted(short, key=len, reverse=True):
        fits = [name for name in [*singular, *_WALK_ONS] if name.startswith(word)]
        fits = [name for name in fits if name not in (f"{word}s", "enter", "exit", "exeunt")]
        if fits:
            full[word] = next((n for n in fits if n not in taken and n in printed), fits[0])
            taken.add(full[word])
    return full


def _misprints(doubtful: list[str], uses: Counter[str]) -> dict[str, str]:
    common = [word for word, count in uses.most_common(_LARGEST_CAST) if count >= _COMMON]
    return {
        word: match
        for word in doubtful
        if uses[word] <= _RARE
        for match in get_close_matches(word, common, 1, _MISPRINT_LIKENESS)
        if word != f"{match}s"
    }


def _spelt_out(name: str, full: Mapping[str, str]) -> str:
    def whole(match: re.Match[str]) -> str:
        return full[match[1].lower()].capitalize() if match[1].lower() in full else match[0]

    return re.sub(rf"({_WORD.pattern})\.?", whole, readable_name(name))


def roles(speakers: Mapping[str, str]) -> tuple[Role, ...]:
    """One role for each speaker, with the labels that stand for it."""
    labels = defaultdict(list)
    for label, speaker in speakers.items():
        labels[speaker].append(label)
    return tuple(Role(name, tuple(distinct(printed))) for name, printed in labels.items())

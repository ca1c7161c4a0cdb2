"""Decide which names are people's, and which of their words are given names and surnames."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from analysis.characters.appellations import Appellation, Kind
from analysis.characters.given_names import is_given_name
from analysis.characters.people import Person, remaining
from analysis.characters.titles import BEFORE_GIVEN_NAMES, KIN

OATHS = frozenset("god heaven heavens jove christ providence goodness gad nature".split())


def name_bearers(appellations: Sequence[Appellation]) -> list[Person]:
    """One person for each personal name, the most mentioned first."""
    names = [each for each in appellations if each.kind is Kind.NAME and _is_person(each)]
    surnames, men = _surnames(names), _mens_names(names)
    return remaining([_person(name, surnames, men) for name in names])


def _is_person(appellation: Appellation) -> bool:
    """A name's type is decided over the whole book, and whatever speaks is a person."""
    title, parts = appellation.name.title, appellation.name.parts
    grammar = appellation.grammar
    if not parts:
        return False
    if parts[-1].endswith("s") and appellation.takes_article and appellation.plural:
        return False
    if not title and not appellation.tagged:
        is_family = parts[-1].endswith("s") and 2 * appellation.plural > len(appellation)
        is_lively = 10 * appellation.acting > len(appellation) or is_given_name(parts[0], grammar)
        located = appellation.located if is_lively else appellation.perhaps_located
        is_place = located > 1 and 4 * located > len(appellation)
        is_kind = appellation.takes_article and len(parts) == 1 and not grammar.has_small_titles
        is_cry = not appellation.narrated and 2 * appellation.ordinary > len(appellation)
        is_cry = is_cry and not is_given_name(parts[0], grammar)
        if is_family or is_place or is_kind or is_cry or grammar.gloss(appellation.key) in OATHS:
            return False
    # A tag outweighs a few of the tagger's votes, but one wrong tag does not make London a person.
    return 2 * (appellation.personal + 3 * appellation.tagged) > len(appellation)


def _surnames(names: Sequence[Appellation]) -> set[str]:
    """The words that this book uses as surnames more than as given names."""
    votes: Counter[str] = Counter()
    full = [each.name for each in names if len(each.name.parts) > 1]
    lasts = {name.parts[-1] for name in full}
    # "Mrs. Ada" is short for "Mrs. Ada Grey".
    shortened = {(name.title, name.parts[0]) for name in full if name.parts[0] not in lasts}
    for appellation in names:
        title, parts = appellation.name.title, appellation.name.parts
        weight = len(appellation)
        if len(parts) > 1:
            # A full name shows the order of its parts; "Miss Ada" and "Mr. Tom" are common.
            votes[parts[0]] -= 3 * weight
            votes[parts[-1]] += weight
        elif title in BEFORE_GIVEN_NAMES or (title, parts[0]) in shortened:
            votes[parts[0]] -= weight
        elif title and title not in KIN:
            is_given = is_given_name(parts[0], appellation.grammar)
            is_familiar = title in ("miss", "master", "lady", "lord") and is_given
            votes[parts[0]] += 0 if is_familiar else weight
    return {word for word, vote in votes.items() if vote > 0}


def _mens_names(names: Iterable[Appellation]) -> set[str]:
    leaning: dict[str, float] = defaultdict(float)
    for appellation in names:
        if appellation.name.title != "mrs":
            leaning[appellation.name.parts[0]] += appellation.male - appellation.female
    return {word for word, lean in leaning.items() if lean > 0}


def _person(appellation: Appellation, surnames: set[str], men: set[str]) -> Person:
    title, parts = appellation.name.title, appellation.name.parts
    is_surname = len(parts) == 1 and parts[0] in surnames and title not in BEFORE_GIVEN_NAMES
    if is_surname:
        return Person([appellation], surnames=Counter({parts[0]: len(appellation)}))
    # "Jonesy" is Jones.
    stem = parts[0].removesuffix("y")
    if not title and len(parts) == 1 and stem in surnames and not is_given_name(parts[0]):
        return Person([appellation], surnames=Counter({stem: len(appellation)}))
    # "Mrs. John Grey" is John's wife.
    given = f"mrs {parts[0]}" if title == "mrs" and parts[0] in men else parts[0]
    uses = len(appellation)
    return Person([appellation], Counter({given: uses}), Counter(dict.fromkeys(parts[1:], uses)))

"""Learn names from speaker labels: whoever is given a turn tagged "said Grey" is Grey."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from analysis.characters.appellations import Appellation, Kind, key_of
from analysis.characters.clustering import clash
from analysis.characters.people import Person, remaining
from analysis.characters.ties import Ties

_AGREEMENT = 0.8  # of the labels on one tag, which allows for a tag that was misread
# One label may be a slip, so it takes more to overrule the book or an earlier run.
_FOR_NAME, _FOR_DESCRIPTION, _AGAINST_LAST_RUN, _AGAINST_BOOK = 1, 2, 2, 3


def apply_speakers(people: list[Person], speakers: Mapping[int, int], ties: Ties) -> list[Person]:
    """The known characters, with what the labels give them, and then the others who are left."""
    known = {person.known.key: person for person in people if person.known}
    bearer = {each: person for person in people for each in person.appellations}
    for appellation, votes in _votes(speakers, ties).items():
        ((key, labels),) = votes.most_common(1)
        speaker, holder = known.get(key), bearer.get(appellation)
        if not speaker or not holder or speaker is holder or labels < _AGREEMENT * votes.total():
            continue
        moved = Person(_along_with(appellation, holder))
        if _may_take(speaker, moved, holder, ties) and labels >= _needed(
            speaker, moved, holder, ties
        ):
            holder.appellations = [
                each for each in holder.appellations if each not in moved.appellations
            ]
            bearer |= dict.fromkeys(moved.appellations, speaker)
            speaker.absorb(moved)
    return [*known.values(), *remaining([person for person in people if not person.known])]


def _votes(speakers: Mapping[int, int], ties: Ties) -> dict[Appellation, Counter[int]]:
    votes: dict[Appellation, Counter[int]] = defaultdict(Counter)
    for turn, key in sorted(speakers.items()):
        appellation = ties.used.get(ties.usage.subjects[turn])
        if appellation and appellation.kind is not Kind.NARRATOR:
            votes[appellation][key] += 1
    return votes


def _along_with(appellation: Appellation, holder: Person) -> list[Appellation]:
    """The tag's wording, and the rest of an unknown person who is mostly called in that way."""
    if holder.known or holder.has(Kind.NARRATOR):
        return [appellation]
    is_aside = appellation.is_epithet and not _are_epithets(holder.appellations)
    is_minor = 4 * appellation.tagged < holder.tagged
    return [appellation] if is_aside or is_minor else list(holder.appellations)


def _may_take(speaker: Person, moved: Person, holder: Person, ties: Ties) -> bool:
    # That would rename a character for whoever mistypes their name.
    is_listed = bool(speaker.appellations) or bool(speaker.known and speaker.known.in_cast)
    if not is_listed and not _are_epithets(moved.appellations):
        return False
    if holder.known:
        typed = (holder.known.name, *holder.known.aliases)
        pinned = {key_of(name, ties.usage.grammar) for name in typed}
        if any(each.key in pinned for each in moved.appellations):
            return False
    labelled = speaker.known.gender if speaker.known else None
    if labelled in ("female", "male"):
        if moved.is_male if labelled == "female" else moved.is_female:
            return False
    elif speaker.differs_in_gender(moved):
        return False
    # "The man" of one scene is not the man of every other.
    is_steady = not speaker.appellations or 2 * ties.near(moved, speaker) >= len(moved)
    return is_steady or not _are_epithets(moved.appellations)


def _needed(speaker: Person, moved: Person, holder: Person, ties: Ties) -> int:
    if clash(ties, speaker, moved):
        return _AGAINST_BOOK
    if holder.known:
        return _AGAINST_LAST_RUN
    return _FOR_DESCRIPTION if _are_epithets(moved.appellations) else _FOR_NAME


def _are_epithets(appellations: Sequence[Appellation]) -> bool:
    return all(each.is_epithet for each in appellations)

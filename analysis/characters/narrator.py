"""Find a first-person narrator, and the name by which others call them."""

from collections.abc import Sequence

from analysis.characters.appellations import Appellation, Kind
from analysis.characters.people import Person
from analysis.characters.ties import Ties

# A narrator who takes part speaks a good share of the tagged turns. An author's asides, letters and
# speech that was missed leave a few "I said" in any book.
_SHARE_OF_TAGS = 0.03
# With no speech to go by, "I" must be a good share of all whom the narration mentions.
_SHARE_OF_MENTIONS = 0.25
# Others say the narrator's name; the narration only reports it now and then.
_NARRATED_SHARE = 0.25


def find_narrator(appellations: Sequence[Appellation]) -> Person | None:
    voice = next((each for each in appellations if each.kind is Kind.NARRATOR), None)
    if voice is None:
        return None
    tags = sum(each.tagged for each in appellations)
    narrated = sum(each.narrated for each in appellations if each.personal)
    speaks = voice.tagged > _SHARE_OF_TAGS * tags
    return Person([voice]) if speaks or len(voice) > _SHARE_OF_MENTIONS * narrated else None


def narrators_names(narrator: Person, people: Sequence[Person], ties: Ties) -> list[Person]:
    """Those who are called in the turns that "I" answers, and whom the narration hardly names."""
    usage = ties.usage
    scored = []
    for person in people:
        if not person.has(Kind.NAME) or person.narrated > _NARRATED_SHARE * len(person):
            continue
        calls = [mention for mention in person.mentions if usage.is_called[mention]]
        own = set(narrator.mentions) if calls else set()
        by_narrator = sum(usage.subjects[usage.turns[mention]] in own for mention in calls)
        answered = ties.answered.towards(person, narrator)
        score = answered + len(calls) / 4 - 3 * by_narrator - 3 * person.tagged
        if answered and score > 1:
            scored.append((score, answered, person))
    scored.sort(key=lambda entry: entry[0], reverse=True)
    names: list[Person] = []
    for score, answered, person in scored:
        if not names or (answered >= 2 and score >= 3 and not person.differs_in_gender(names[0])):
            names.append(person)
    return names

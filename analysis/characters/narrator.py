"""Find a first-person narrator, and the name by which others call them."""

from collections.abc import Sequence

from analysis.characters.alias_evidence import AliasEvidence
from analysis.characters.aliases import Alias, AliasKind
from analysis.characters.people import Person
from analysis.document.gender import word_femaleness

# A narrator who takes part speaks a good share of the tagged turns. An author's asides, letters and
# speech that was missed leave a few "I said" in any book.
_SHARE_OF_TAGS = 0.03
# With no speech to go by, "I" must be a good share of all whom the narration mentions.
_SHARE_OF_MENTIONS = 0.25
# Others say the narrator's name; the narration only reports it now and then.
_NARRATED_SHARE = 0.25


def find_narrator(aliases: Sequence[Alias]) -> Person | None:
    """Return the narration's "I" as a person, or None if it takes no part in the story."""
    voice = next((each for each in aliases if each.kind is AliasKind.NARRATOR), None)
    if voice is None:
        return None
    tags = sum(each.tagged for each in aliases)
    narrated = sum(each.narrated for each in aliases if each.personal)
    speaks = voice.tagged > _SHARE_OF_TAGS * tags
    return Person([voice]) if speaks or len(voice) > _SHARE_OF_MENTIONS * narrated else None


def weigh_narrator(narrator: Person, pairs: AliasEvidence) -> None:
    """Add to the narrator the gender of vocatives such as "madam", as nobody calls them "she"."""
    usage, voice = pairs.usage, narrator.aliases[0]
    own = set(voice.mentions)
    told = {turn for turn, subject in enumerate(usage.subjects) if subject in own}
    for mention, turn in enumerate(usage.turns):
        if usage.is_vocative[mention] and turn not in told and told & set(usage.neighbours(turn)):
            head = usage.heads[mention]
            is_noun = (
                mention not in pairs.alias_of or pairs.alias_of[mention].kind is not AliasKind.NAME
            )
            is_bare = is_noun or not pairs.alias_of[mention].name.parts
            if is_bare and (said := word_femaleness(usage.lower[head])) is not None:
                voice.female += said
                voice.male += 1 - said


def narrators_names(
    narrator: Person, people: Sequence[Person], pairs: AliasEvidence
) -> list[Person]:
    """Return the people who are really the narrator: "I" answers them, and seldom names them."""
    usage = pairs.usage
    own = set(narrator.mentions)
    scored = []
    for person in people:
        if not person.has(AliasKind.NAME) or person.narrated > _NARRATED_SHARE * len(person):
            continue
        calls = [mention for mention in person.mentions if usage.is_vocative[mention]]
        by_narrator = sum(usage.subjects[usage.turns[mention]] in own for mention in calls)
        answered = pairs.vocatives.towards(person, narrator)
        score = answered + len(calls) / 4 - 3 * by_narrator - 3 * person.tagged
        if answered and score > 1:
            scored.append((score, answered, person))
    scored.sort(key=lambda entry: entry[0], reverse=True)
    names: list[Person] = []
    for score, answered, person in scored:
        if not names or (answered >= 2 and score >= 3 and not person.differs_in_gender(names[0])):
            names.append(person)
    itself = [each for each in people if any(one.key == "narrator" for one in each.aliases)]
    return list(dict.fromkeys(names + itself))

"""Join those who answer to each other's names, and whom the book never shows apart."""

from collections import defaultdict

from analysis.characters.appellations import Kind
from analysis.characters.people import Person, remaining
from analysis.characters.ties import Ties

# So many answers are enough. Fewer will do for a given name and a surname in so many scenes, as two
# people would have been seen together by then. Set on PDNC's training novels.
_MANY_ANSWERS, _FEW_ANSWERS, _MANY_SCENES = 4, 2, 20


def join_answering(people: list[Person], ties: Ties) -> list[Person]:
    """It comes last, when each person has all their names and epithets to be seen under."""
    seen = [person for person in people if not person.has(Kind.NARRATOR)]
    bearer = {each: person for person in seen for each in person.appellations}
    for person in reversed(seen):
        answers: dict[Person, float] = defaultdict(float)
        for tally in (ties.answered, ties.answering):
            for appellation, weight in tally.row(person).items():
                if (other := bearer.get(appellation, person)) is not person:
                    answers[other] += weight
        best = max(answers, key=answers.__getitem__, default=None)
        if best and best.is_named and _are_one(person, best, answers[best], ties):
            bearer |= dict.fromkeys(person.appellations, best)
            best.absorb(person)
    return remaining(people)


def _are_one(person: Person, other: Person, answers: float, ties: Ties) -> bool:
    if (
        answers < _FEW_ANSWERS
        or person.differs_in_gender(other)
        or ties.apart.between(person, other)
    ):
        return False
    if person.is_elder != other.is_elder or (person.has_surname and other.has_surname):
        return False
    if person.has_given_name and other.has_given_name:
        # One of them may be a pet name, which the narration does not use.
        return answers >= _MANY_ANSWERS and not (person.narrated and other.narrated)
    # "The girl" of one scene is not the girl of every other.
    if 2 * ties.shared_scenes(person, other) < min(len(person), len(other)):
        return False
    is_halved = person.has_given_name != other.has_given_name and person.is_named
    is_halved &= person.has_surname != other.has_surname
    return answers >= _MANY_ANSWERS or (
        is_halved and ties.shared_scenes(person, other) >= _MANY_SCENES
    )

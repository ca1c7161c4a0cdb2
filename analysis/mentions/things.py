"""Pronouns that stand for things: in "la voiture arriva ; elle était vide", "elle" is no person."""

from dataclasses import replace

from analysis.characters.agreement import grammatical_genders
from analysis.document.mentions import NOUN, PER, PRONOUN, TIME, Mentions
from analysis.document.words import DEPENDENCY, FEMININE, MASCULINE, TAG, Words

_GENDERS = {"he": MASCULINE, "she": FEMININE}
_NEAR = 25  # words from the thing to its pronoun
_RIVALRY = 80  # words within which a person of that gender is the likelier


def with_things(words: Words, found: Mentions) -> Mentions:
    """A pronoun takes the type of the subject before it, if that agrees and nobody near does.

    The tagger has seen a hundred times as many people as things behind "il" and "elle".
    """
    if not words.genders.any():
        return found
    types, genders = found.types.copy(), grammatical_genders(words, found).tolist()
    last_person = dict.fromkeys(_GENDERS.values(), -_RIVALRY - 1)
    thing = None  # the last subject, if it is one
    for mention, head in enumerate(found.heads.tolist()):
        word, is_pronoun = words.lower[head], found.forms[mention] == PRONOUN
        gender = _GENDERS.get(word, 0) if is_pronoun else genders[mention]
        if thing is not None and is_pronoun and types[mention] == PER:
            is_near = (
                head - found.lasts[thing] <= _NEAR and head - last_person[genders[thing]] > _RIVALRY
            )
            owns = word == "his/her" and found.forms[thing] == PRONOUN
            owns = owns and words.sentences[head] == words.sentences[found.heads[thing]]
            if is_near and (gender == genders[thing] or owns):
                types[mention], genders[mention] = types[thing], genders[thing]
        if types[mention] == PER and (gender or not is_pronoun):
            last_person |= dict.fromkeys([gender] if gender else last_person, head)
        if words.dependencies[head] in (DEPENDENCY["nsubj"], DEPENDENCY["nsubjpass"]):
            is_one = is_pronoun or (found.forms[mention] == NOUN and words.tags[head] == TAG["NN"])
            is_thing = types[mention] not in (PER, TIME) and genders[mention] and is_one
            thing = mention if is_thing else None
    return replace(found, types=types)

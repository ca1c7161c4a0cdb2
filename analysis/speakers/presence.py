"""Who is there to speak, in a tale and in the conversation round it.

The speaker model learned from novels whose narration names its speakers. Tellers, and those who
come to tell, are "a doctor" or "the lady" and then "he" or "she", while the names in their talk
are those of people who are elsewhere. The model alone would give their words to those names.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from analysis.coreference.resolution import Referents
from analysis.document.characters import Cast, Character
from analysis.document.mentions import NAME, NOUN, PER, PRONOUN
from analysis.document.names import fold, spelled, unique_name
from analysis.document.pronouns import HE, SHE, pronoun_families
from analysis.document.turns import TALE, Indices, Turn
from analysis.document.words import TAG, Codes
from analysis.mentions.usage import MentionUsage
from analysis.speakers.features import ContextMentions, Dialogue, describe_dialogue
from analysis.speakers.scenes import Timeline

_LIKELY = 0.5  # the probability from which a description stands for somebody with a name
_SURE = 0.9  # of a gender that a pronoun gives
# In turns to either side: an exchange, its scene, and the scenes that a tale belongs to.
_EXCHANGE, _SCENE, _ROUND_TALE = 4, 8, 20
_UNSEEN = 1500  # words to either side, in which one who is there is named
_EDGE = 30  # words at each end of a tale, in which its teller still talks to the listeners
# Log-odds: of one who is away, and of the narrator where the tag is another's or the turn a tale.
_AWAY, _NOT_NARRATOR = -3.0, -6.0

# Glossed, so for any language. A tag may break in: "My name," said he, "is Ada".
_INTRODUCES = re.compile(r"\bmy name(?: ,[^.]*)? is$")
_LEAD = 12  # words


def describe_with_presence(
    usage: MentionUsage,
    turns: Sequence[Turn],
    holds: NDArray[np.bool_],
    cast: Cast,
    referents: Referents,
) -> Dialogue:
    """Return the dialogue of the turns at one depth, with who is there in and round its tales.

    `holds` says of each turn whether it has speech inside it.
    """
    is_tale = np.array([turn.kind == TALE for turn in turns])
    tales = np.convolve(holds, np.ones(2 * _ROUND_TALE + 1))[_ROUND_TALE:-_ROUND_TALE]
    is_near = (tales > 0) | (turns[0].depth > 0)
    introduced = np.full(len(turns), -1)
    for mention in np.flatnonzero(usage.evidence.mentions.forms == NAME).tolist():
        turn = usage.turns[mention]
        is_own = turn >= 0 and is_near[turn]
        is_own = is_own and (
            not holds[turn] or usage.firsts[mention] - usage.layout.starts[turn] < _EDGE
        )
        if is_own and is_introduced(usage, mention):
            introduced[turn] = cast.owners[mention]
    is_away = _away(usage, cast, introduced) & is_near[:, None]
    cast, referents = _with_described(usage, cast, referents, is_away, np.flatnonzero(is_near))

    dialogue = describe_dialogue(usage, turns, cast, referents)
    tagged, narrators = np.where(introduced >= 0, introduced, dialogue.tagged), dialogue.narrators
    priors = np.zeros((len(turns), len(cast.characters) + 1), dtype=np.float32)
    priors[:, : is_away.shape[1]] = _AWAY * is_away
    # A narrator needs no marks to tell a tale.
    is_tagged = (usage.tags.subjects >= 0) | (tagged >= 0)
    is_others = (is_tale | (is_near & is_tagged)) & (tagged != narrators)
    priors[np.arange(len(turns)), narrators] = _NOT_NARRATOR * is_others
    return replace(dialogue, tagged=tagged, priors=priors[:, :-1])


def without_stories(dialogue: Dialogue, is_tale: NDArray[np.bool_]) -> Dialogue:
    """Return the dialogue without the mentions in the midst of its tales.

    The model would take whoever is named there, or called by somebody there, for a listener.
    """
    heads, layout, context = dialogue.evidence.mentions.heads, dialogue.layout, dialogue.context
    holding = layout.turn_of[heads]
    is_far = (heads - layout.starts[holding] > _EDGE) & (layout.ends[holding] - heads > _EDGE)
    is_story = np.append(is_tale, False)[holding] & is_far
    kept = ~is_story[context.mentions]
    return replace(
        dialogue,
        cast=replace(dialogue.cast, owners=np.where(is_story, -1, dialogue.cast.owners)),
        context=ContextMentions(
            context.turns[kept], context.mentions[kept], context.features[kept]
        ),
    )


def is_introduced(usage: MentionUsage, mention: int) -> bool:
    """Return whether the mention is the name by which somebody introduces themselves."""
    first = usage.firsts[mention]
    return _INTRODUCES.search(" ".join(usage.lower[max(0, first - _LEAD) : first])) is not None


def _away(usage: MentionUsage, cast: Cast, introduced: Indices) -> NDArray[np.bool_]:
    """Turns x characters: those with a name who are only spoken of, or are not in sight."""
    layout, heads = usage.layout, usage.evidence.mentions.heads
    is_named = np.array([*(one.is_named for one in cast.characters), False])
    owners, holding = np.where(is_named[cast.owners], cast.owners, -1), layout.turn_of[heads]
    is_vocative = np.array(usage.is_vocative, dtype=bool)
    everyone, turns = np.arange(len(cast.characters)), np.arange(len(layout))[:, None]

    def is_within(who: Indices, places: Indices, reach: int) -> NDArray[np.bool_]:
        return Timeline(who, places).count(everyone, turns - reach, turns + reach + 1) > 0

    tagged = np.where(introduced >= 0, introduced, np.append(owners, -1)[usage.tags.subjects])
    takes_part = is_within(np.where(is_vocative, owners, -1), holding, _SCENE)
    takes_part |= is_within(tagged, turns[:, 0], _SCENE)
    is_discussed = is_within(np.where(holding >= 0, owners, -1), holding, _EXCHANGE)
    seen = Timeline(
        np.append(np.where((holding < 0) | is_vocative, owners, -1), introduced),
        np.append(heads, layout.starts),
    )
    sightings = seen.count(everyone, layout.starts[turns] - _UNSEEN, layout.ends[turns] + _UNSEEN)
    return np.asarray(is_named[:-1] & ~takes_part & (is_discussed | (sightings == 0)))


def _with_described(
    usage: MentionUsage,
    cast: Cast,
    referents: Referents,
    is_away: NDArray[np.bool_],
    turns: Indices,
) -> tuple[Cast, Referents]:
    """Give the tag of each of these turns to the description that it is, or leads back to.

    That is unless it stands for somebody with a name who is there. A new one joins the cast.
    """
    words, mentions = usage.evidence.words, usage.evidence.mentions
    families = pronoun_families(words, mentions)
    characters, owners = list(cast.characters), cast.owners.copy()
    who, probabilities = referents.characters.copy(), referents.probabilities.copy()
    unnamed = {fold(one.name): at for at, one in enumerate(characters) if not one.is_named}
    taken = {fold(one.name) for one in characters}
    for turn in turns.tolist():
        subject, away = usage.subjects[turn], np.append(is_away[turn], False)
        if subject < 0 or (
            mentions.forms[subject] == PRONOUN and families[subject] not in (HE, SHE)
        ):
            continue
        chain = _chain(usage, families, subject, away[cast.owners])
        noun, likeliest = chain[-1], referents.characters[chain[-1], 0]
        if mentions.forms[noun] != NOUN or words.tags[usage.heads[noun]] != TAG["NN"]:
            continue
        is_likely = referents.probabilities[noun, 0] >= _LIKELY and not away[likeliest]
        if is_likely and characters[likeliest].is_named:
            continue
        name, is_female = _definite(usage, noun), bool(families[subject] == SHE)
        speaker = int(owners[noun]) if owners[noun] >= 0 else unnamed.get(fold(name))
        if speaker is None and subject != noun:
            speaker = unnamed[fold(name)] = len(characters)
            gender = "female" if is_female else "male"
            added = Character(unique_name(name, taken), (name,), gender, _SURE, float(is_female))
            characters.append(replace(added, is_named=False))
        if speaker is None or characters[speaker].is_named:
            continue
        if subject == noun or (characters[speaker].femaleness > 0.5) == is_female:
            owners[[subject, noun]] = speaker
            who[chain], probabilities[chain] = -1, 0
            who[chain, 0], probabilities[chain, 0] = speaker, 1
    return replace(cast, characters=tuple(characters), owners=owners), Referents(who, probabilities)


def _chain(
    usage: MentionUsage, families: Codes, pronoun: int, is_away: NDArray[np.bool_]
) -> list[int]:
    """The likeliest antecedents in the narration, back to the first that is no pronoun."""
    mentions, links = usage.evidence.mentions, usage.evidence.links
    chain = [pronoun]
    while mentions.forms[chain[-1]] == PRONOUN:
        fitting = (
            one
            for one in links.antecedents[chain[-1]].tolist()
            if one >= 0 and usage.turns[one] < 0 and mentions.types[one] == PER and not is_away[one]
            if mentions.forms[one] != PRONOUN or families[one] == families[pronoun]
        )
        if (antecedent := next(fitting, None)) is None:
            break
        chain.append(antecedent)
    return chain


def _definite(usage: MentionUsage, mention: int) -> str:
    """The mention's head noun after a definite article, if the language has but one."""
    words = usage.evidence.words
    head, articles = usage.heads[mention], set(usage.grammar.articles.values())
    if len(articles) == 1:
        return articles.pop() + words.forms[head].lower()
    phrase = spelled(words.text[slice(*words.span(usage.firsts[mention], head))])
    return phrase[0].lower() + phrase[1:]

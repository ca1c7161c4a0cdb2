"""French texts through the real models."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.document.characters import Constraints, KnownCharacter
from analysis.document.mentions import TYPES
from analysis.document.names import composed
from analysis.places.resolution import add_places
from tests.french import STORY

SCENE = """Emma entra dans la chambre, où madame Durand cousait près de la fenêtre.

— Viens, s'écria Emma, il est tard.

— Je ne peux pas, répéta madame Durand.

— Et pourquoi donc ? demanda Emma.

— Parce que je suis fatiguée, répondit madame Durand."""


@pytest.fixture(scope="module")
def story(read):
    return read(STORY, "fr")


def genders(reading):
    return {one.name: one.gender for one in reading.attribute().characters}


def test_a_story_has_its_people_and_speakers(story):
    cast = genders(story)
    assert cast["madame Hélène de Préval"] == "female"
    assert cast["l'abbé Gérard"] == cast["le capitaine Lenoir"] == "male"
    names = story.attribute().speaker_names()
    assert names[:3] == [
        "madame Hélène de Préval",
        "le capitaine Lenoir",
        "madame Hélène de Préval",
    ]


def test_a_story_has_its_places_vehicles_and_times(story):
    types = [TYPES[kind] for kind in story.evidence.mentions.types]
    found = set(zip(story.mentions, types, strict=True))
    assert {("Paris", "GPE"), ("une voiture", "VEH"), ("Le lendemain", "TIME")} <= found
    assert {("sa", "PER"), ("ses sœurs", "PER"), ("l'auberge", "FAC")} <= found
    entities = add_places(story.attribute(), story.evidence, Constraints()).characters
    assert "Paris" in {one.name for one in entities if not one.is_person}


def test_names_keep_their_articles_and_particles(read):
    reading = read(
        """La Rousse ouvrit la porte. D'Orval entra avec La Fayette.

— Vous êtes en retard, dit la Rousse.

— Il pleuvait, répondit d'Orval.

— Il pleut toujours, ajouta La Fayette. Il ôta son chapeau.""",
        "fr",
    )
    assert reading.attribute().speaker_names() == ["la Rousse", "d'Orval", "La Fayette"]
    assert genders(reading)["la Rousse"] == "female" != genders(reading)["La Fayette"]


def test_elle_can_be_a_carriage(read):
    reading = read(
        "La voiture s'arrêta. Elle était vieille, et ses roues grinçaient. "
        "Marie en descendit ; elle était pâle.",
        "fr",
    )
    types = [TYPES[kind] for kind in reading.evidence.mentions.types]
    found = dict(zip(reading.mentions, types, strict=True))
    assert [found[word] for word in ("Elle", "ses", "elle")] == ["VEH", "VEH", "PER"]
    antecedent = reading.evidence.links.antecedents[reading.mentions.index("Elle"), 0]
    assert reading.mentions[antecedent] == "La voiture"


def test_somebody_who_is_smiled_at_is_no_place(read):
    text = "Emma sourit à Berthe. La poupée appartenait à Berthe. Charles embrassa Berthe."
    assert "Berthe" in genders(read(text, "fr"))


@pytest.mark.parametrize("alias", ["madame Durand", "Mme Durand", "MME DURAND"])
def test_an_alias_spreads_however_its_title_is_typed(read, alias):
    found = read(SCENE, "fr").attribute(KnownCharacter(1, "Léonie", (alias,)))
    assert found.speaker_names() == ["Emma", "Léonie"] * 2


def test_accents_stored_apart_give_the_same_speech(read):
    def speech(text):
        reading = read(text, "fr")
        stretches = [text[slice(*span)] for turn in reading.turns for span in turn.stretches]
        names = reading.attribute().speaker_names()
        return [unicodedata.normalize("NFC", one) for one in (*stretches, *names)]

    assert speech(unicodedata.normalize("NFD", SCENE)) == speech(SCENE)


@given(st.text("eEq é\u0301\u0323"))
def test_composing_keeps_every_offset(text):
    if joined := composed(text):
        whole, origins = joined
        assert len(origins) == len(whole) + 1
        assert origins[-1] == len(text)
        assert all(text[origins[at]] == " " for at, letter in enumerate(whole) if letter == " ")
        assert unicodedata.normalize("NFC", whole) == unicodedata.normalize("NFC", text)
        assert composed(whole) is None

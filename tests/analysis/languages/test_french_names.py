import pytest

from analysis.document.person_names import PersonName, alias_key, name_words, parse_name
from analysis.languages import profile

FRENCH = profile("fr").grammar


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("la pauvre madame Aubry", "madame Aubry"),
        ("M. le comte de la Roche", "M. le comte de la Roche"),
        ("du père Aubry", "père Aubry"),
        ("la Rousse", "Rousse"),
        ("Élise , sa voisine", "Élise"),
        ("madame Aubry mère", "madame Aubry mère"),
        ("la mère de Paul", ""),  # she is not Paul
    ],
)
def test_the_words_of_a_name(mention, name):
    forms = tuple(mention.split())
    assert [forms[word] for word in name_words(forms, FRENCH)] == name.split()


@pytest.mark.parametrize(
    ("printed", "title", "parts"),
    [
        ("Mme Aubry", "mrs", "aubry"),
        ("madame Aubry", "mrs", "aubry"),
        ("madame Aubry mère", "mother", "aubry"),
        ("M. le comte de la Roche", "count", "roche"),
        ("l’abbé Gérard", "parson", "gerard"),
        ("Émile d’Orval", "", "emile orval"),
        ("Mme Chevalier", "mrs", "chevalier"),  # a surname, since no article precedes it
        ("M. le curé", "parson", ""),
    ],
)
def test_the_parts_of_a_name(printed, title, parts):
    assert parse_name(printed, FRENCH) == PersonName(title, tuple(parts.split()))


@pytest.mark.parametrize(
    ("typed", "key"),
    [("La Rousse", "rousse"), ("l’Abbé", "abbé"), ("d'Orval", "orval"), ("Léon", "léon")],
)
def test_a_typed_name_is_found_without_its_article(typed, key):
    assert alias_key(typed, FRENCH) == key

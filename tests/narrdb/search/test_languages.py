import io
import json

import pytest
from django.core.management import call_command
from django.db import connection

from analysis.errors import UserError
from annotations.models import Chunk
from narrdb.pipeline.models import encoder
from narrdb.pipeline.vectors import as_array
from narrdb.search.filters import Filters
from narrdb.search.full_text import highlighted
from narrdb.search.passages import more_like, search
from narrdb.search.rankings import nearest
from tests.french import STORY


def languages(found):
    return [passage.language for passage in found]


def test_a_french_or_english_query_reaches_french_passages(french):
    for query, words in (
        ("un créancier menace de saisir la propriété", "francs"),
        ("a creditor threatens to seize the estate", "francs"),
        ("flowers and birdsong in a garden", "pommiers"),
    ):
        assert any(words in found.text for found in search(query, limit=2)), query


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("aimer", "aimé, aimée, aimées ; ils aimèrent", ["aimé, aimée, aimées", "aimèrent"]),
        ("aimee", "Il l’aimait.", ["aimait"]),
        ("helene chateau", "HÉLÈNE vit les châteaux.", ["HÉLÈNE", "châteaux"]),
        ("coeur", "Son cœur battait.", ["cœur"]),
        ("l’amour", "C'est l'amour, un amour fou.", ["l'amour"]),
        ("« vieille maison »", "Une maison, la vieille maison.", ["vieille maison"]),
        ("Émile", "--Émile\u202f! dit-elle.", ["Émile"]),
        ("fée", "Le fer et les fées.", ["fées"]),  # a short word keeps its ending
        ("pensée", "Une arrière-pensée.", ["pensée"]),
    ],
)
def test_french_words_match_whatever_their_accents_and_endings(db, query, text, marked):
    [pieces] = highlighted([text], query, "words", "fr")
    assert ("".join(pieces), pieces[1::2]) == (text, marked)


def test_french_words_are_indexed(french):
    for query, words in (("pleurer", "pleurèrent"), ('"l\'abbe gerard"', "Gérard")):
        assert words in search(query, mode="words")[0].text
    assert "hypothèque" in search("une hypotheque", mode="both")[0].text
    assert not search("hypothèque -loi", mode="words")


def test_each_language_is_ranked_apart(french, book, client, reader):
    found = search("une tempête sur la mer", limit=5)
    assert languages(found) == ["fr"] * 3 + ["en"] * 2
    assert languages(search("a storm on the sea", limit=4)) == ["en"] * 2 + ["fr"] * 2
    for passage in found:
        [query] = encoder(passage.language).embed(["une tempête sur la mer"])
        chunk = Chunk.objects.get(book__slug=passage.book, position=passage.position)
        assert passage.score == pytest.approx(as_array(chunk.embedding) @ query, abs=0.002)
    # One that runs out leaves its share to the other.
    assert len(search("the sea", limit=1000)) == Chunk.objects.count()

    call_command("search", "the sea", "--language", "fr", stdout=(out := io.StringIO()))
    assert {json.loads(line)["language"] for line in out.getvalue().splitlines()} == {"fr"}
    client.force_login(reader)
    page = client.get("/search/", {"q": "mer or sea", "mode": "words"}).text
    assert all(part in page for part in ("In French books", "In English books", "<mark>mer<"))

    offset = STORY.index("notaire")
    assert set(languages(more_like(french, offset, limit=100))) == {"fr"}
    for filters in (Filters(language="en"), Filters(book=book.slug)):
        with pytest.raises(UserError, match="only with others in that language"):
            more_like(french, offset, filters=filters)


def test_a_language_is_searched_through_its_own_index(french):
    [vector] = encoder("fr").embed(["la mer"])
    scans = "SELECT pg_stat_get_xact_numscans('chunk_meaning_fr'::regclass)"
    with connection.cursor() as cursor:
        before = cursor.execute(scans).fetchone()
        nearest(Filters(language="fr").rows(), vector, 2, is_filtered=False)
        assert cursor.execute(scans).fetchone() > before


def test_an_english_library_never_loads_the_french_encoder(book, client, curator, monkeypatch):
    from analysis.encoder import loading

    asked, load = set(), loading.load_encoder
    monkeypatch.setattr(
        loading, "load_encoder", lambda model, *rest: asked.add(model) or load(model, *rest)
    )
    client.force_login(curator)
    for address in ("/search/?q=la+mer&language=fr", "/search/?q=sea", "/axes/", "/lexicons/"):
        assert client.get(address).status_code == 200
    assert client.get("/axes/gender/?language=fr").status_code == 404
    assert asked == {"sentence-transformers/all-MiniLM-L6-v2"}

from annotations.actions.metadata import add_description
from annotations.kinds.speaker import label_speaker
from annotations.models import Description
from narrdb.sql.execution import run
from narrdb.sql.saved import EXAMPLES, asked
from tests.books import rerun, turn_saying

STORY = """Mrs. Orrin and Mr. Pell met in London.

“I would wed any man for his fortune,” said Mrs. Orrin.

“I mean to marry for money,” said Mr. Pell.

“The soup is cold,” said Mrs. Orrin.
"""


def rows(slug, **values):
    return list(run(*asked(None, slug, values)).rows())


def test_meaning_joins_with_metadata(transactional_db, analysed):
    for year in (1813, 1900):
        book = analysed(f"{STORY}\nIt was {year}.", slug=f"of-{year}")
        add_description(book, Description.Origin.EDIT, {"year": year})

    found = rows("women-on-money")

    assert [(row["book"], row["speaker"]) for row in found] == [("of-1813", "Mrs. Orrin")] * 2
    assert "for his fortune" in found[0]["text"]
    assert "soup" in found[1]["text"]
    assert found[0]["similarity"] > found[1]["similarity"]
    assert len(rows("women-on-money", before="2000")) == 4


def test_every_example_answers_its_question(corpus, curator):
    add_description(corpus, Description.Origin.EDIT, {"year": 1843})
    label_speaker(
        corpus, turn_saying(corpus, "generous nature").span, "Mr. Penhallow", user=curator
    )
    book = rerun(corpus)
    found = {slug: rows(slug) for slug in EXAMPLES}

    assert len(found) >= 12
    assert [slug for slug in found if not found[slug]] == []
    for slug in ("own-axis", "ends-of-an-axis"):
        assert all(
            row["text"] == book.text[row["start_char"] : row["end_char"]] for row in found[slug]
        )
    assert [row["place"] for row in found["who-speaks-most"]] == [1, 2, 3]
    assert 0.3 < sum(row["share"] for row in found["who-speaks-most"]) <= 1
    [decade] = found["womens-share"]
    women, men = (book.turns.filter(speaker__gender=one).count() for one in ("female", "male"))
    assert (decade["decade"], decade["womens_share"]) == (1840, round(women / (women + men), 3))
    assert all("«" in row["context"] for row in found["words-in-context"])
    tenths = found["theme-through-the-story"]
    assert sum(row["passages"] for row in tenths) == book.chunks.count()
    assert {row["tenth"] for row in tenths} <= set(range(1, 11))
    assert "sea" in " ".join(row["text"] for row in found["own-axis"][:3])
    pairs = {(row["speaker"], row["answered_by"]) for row in found["who-answers-whom"]}
    assert ("Mr. Penhallow", "Mrs. Penhallow") in pairs
    assert found["verbs-by-gender"][0]["lemma"] == "say"
    for row in found["first-appearances"]:
        assert book.text[row["start_char"] : row["end_char"]] in row["context"]
    places = book.entities.filter(type__in=["GPE", "LOC", "FAC"], is_listed=True)
    assert {row["name"]: row["found_in"] for row in found["shared-places"]} == {
        place.name: [book.slug] for place in places
    }
    cues = found["model-and-people"]
    assert sum(row["quotations"] for row in cues) == book.quotations.count()
    assert sum(row["labelled"] for row in cues) >= 2

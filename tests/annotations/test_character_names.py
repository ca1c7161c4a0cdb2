import pytest

from analysis.errors import UserError
from annotations.actions.team import adjudicate, assign, close_assignment
from annotations.actions.undo import undo
from annotations.character_names import called, ranked
from annotations.kinds.mention import label_mention
from annotations.kinds.speaker import label_speaker
from annotations.models import Character, Entity
from annotations.teamwork.assignments import preview_closing
from narrdb.search.filters import Filters
from narrdb.tables.registry import find_table
from narrdb.tables.rows import select
from tests.books import make_user

NAMES = {
    "the Caterpillar": [],
    "the Cheshire Cat": [],
    "the Cat": [],
    "Alice": [],
    "the Hatter": [],
    "the March Hare": [],
    "Mr. Vane": ["Vane"],
    "Mrs. Vane": ["Vane"],
    "l’Abbé Faria": [],
    "le concierge": [],
}
CAST = [Entity(pk=pk, name=name, aliases=NAMES[name]) for pk, name in enumerate(NAMES, start=1)]


@pytest.mark.parametrize(
    ("typed", "same", "offered"),
    [
        ("Cat", ["the Cat"], ["the Cat", "the Cheshire Cat", "the Caterpillar"]),
        ("caterpillar", ["the Caterpillar"], ["the Caterpillar"]),
        ("the alice", ["Alice"], ["Alice"]),
        ("abbe faria", ["l’Abbé Faria"], ["l’Abbé Faria"]),
        ("vane", ["Mr. Vane", "Mrs. Vane"], ["Mr. Vane", "Mrs. Vane"]),
        ("Alcie", [], ["Alice"]),
        ("Hare", [], ["the March Hare"]),
        ("Mad Hatter", [], ["the Hatter"]),
        ("la concierge", [], ["le concierge"]),  # may be his wife
        ("Zebedee", [], []),
        ("?", [], []),
    ],
)
def test_same_names_and_suggestions(typed, same, offered):
    assert [one.name for one in called(typed, CAST)] == same
    assert [one.name for one in ranked(typed, CAST)] == offered


def test_programs_and_filters_know_a_name_without_its_article(book, annotator, admin_client):
    first, second = book.turns.all()[:2]
    hatter = label_speaker(book, first.span, "the Hatter", user=annotator).value_entity
    assert label_speaker(book, second.span, "Hatter", user=annotator).value_entity == hatter

    def in_table(name):
        rows = select(find_table("turns"), book=book.slug, where={"speaker": name}).stream()
        return {row["start_char"] for row in rows}

    def in_search(name):
        return set(Filters(speaker=name).rows().values_list("turn__start_char", flat=True))

    starts = {first.start_char, second.start_char}
    for turns_of in (in_table, in_search):
        assert turns_of("hatter") == turns_of("the Hatter") == starts
        with pytest.raises(UserError, match="Did you mean the Hatter"):
            turns_of("Hattre")
    assert in_table("Zebedee") == set()
    found = admin_client.get("/admin/annotations/character/", {"q": "Hattre"}).context["cl"]
    assert [one.name for one in found.result_list] == ["the Hatter"]


def test_a_name_from_an_overruled_label_is_not_in_the_cast(book, annotator, curator):
    def newcomers():
        people = Character.objects.filter(book=book, is_found=False)
        return sorted(people.values_list("name", flat=True))

    second, (turn, other) = make_user("second", "add_label"), book.turns.all()[:2]
    assignment = assign(book, [annotator, second], user=curator, is_blind=True)
    label_speaker(book, turn.span, "Right", user=annotator)
    label_speaker(book, turn.span, "Wrong", user=second)
    decision = adjudicate(turn, "Right", user=curator)
    assert preview_closing(assignment).newcomers == ["Right"]
    close_assignment(assignment, user=curator)
    assert newcomers() == ["Right"]
    undo(decision.edit, user=curator)
    assert newcomers() == ["Right", "Wrong"]
    adjudicate(turn, "Tom", user=curator)
    assert newcomers() == []

    mention = book.mentions.first()
    label_mention(book, mention.span, entity="Wrong", user=second)
    label_mention(book, mention.span, entity="Tom", user=curator)
    assert newcomers() == []
    label_speaker(book, other.span, "Wrong", user=second)
    assert newcomers() == ["Wrong"]

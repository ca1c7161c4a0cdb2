"""In a long book, a label that cannot change the cast is first heard only in its own scene."""

import pytest

from analysis.speakers import tales
from annotations.actions.undo import undo
from annotations.kinds.gender import label_gender
from annotations.kinds.speaker import label_speaker
from annotations.models import Dynamics, Edit
from narrdb.pipeline.memory import forget_books
from narrdb.quotations import recent_labels
from tests.books import rerun, who

PAIRS = [("Ann", "Tom"), ("Eve", "Ben")]
LINES = [
    "The boat is late again",
    "It was late last week as well",
    "Shall we wait for it here",
    "I would rather walk along the shore",
    "But the tide is coming in",
    "Then we must take the upper path",
]
SCENES, TURNS = 20, 2 + len(LINES)
LETTER = (
    "Eve opened the letter, and read:\n\n"
    '"Dear Eve,\n\n"The house is sold, and I am coming home.\n\n"Yours ever,\n\n"Ben."'
)


def scene(number):
    first, second = PAIRS[number % 2]
    return "\n\n".join(
        [
            f"On day {number}, {first} met {second} at the harbour, and they sat down together.",
            f'"Good morning, {second}," said {first}.',
            f'"Good morning, {first}," said {second}.',
            *(f'"{line}."' for line in LINES),
        ]
    )


@pytest.fixture
def whole_readings(monkeypatch):
    """One entry for each time that a book's cast is worked out."""
    calls, read = [], tales.attribute_speakers

    def counting(*given):
        calls.append(given)
        return read(*given)

    monkeypatch.setattr(recent_labels, "FEWEST_TURNS", 100)
    monkeypatch.setattr(recent_labels, "SETTLED_EVERY", 3)
    monkeypatch.setattr("narrdb.quotations.attributing.attribute_speakers", counting)
    return calls


@pytest.fixture
def novel(analysed, whole_readings, request):
    ending = getattr(request, "param", [])
    book = analysed("\n\n".join([*map(scene, range(SCENES)), *ending]))
    assert len(whole_readings) == 1
    whole_readings.clear()
    return book


def results(book):
    turns = ("speaker", "confidence", "addressee", "runners_up", "listeners", "review_rank")
    return {
        "turns": list(book.turns.values_list(*turns)),
        "mentions": list(book.mentions.values_list("start_char", "entity")),
        "scenes": list(book.scenes.values_list("start_char", "characters")),
        "cast": list(book.entities.order_by("pk").values_list("name", "is_listed", "rank")),
        "emotion": list(
            Dynamics.objects.filter(book=book).order_by("pk").values_list("speaker", "curve")
        ),
    }


def label(book, position, name, user):
    label_speaker(book, book.turns.get(position=position).span, name, user=user)
    rerun(book)


def speakers(book, positions):
    return [str(turn.speaker) for turn in book.turns.filter(position__in=positions)]


@pytest.mark.parametrize("novel", [[], [LETTER]], indirect=True, ids=["flat", "with a letter"])
def test_a_label_moves_its_own_scene_and_any_process_agrees(novel, curator, whole_readings):
    before = results(novel)["turns"]
    assert speakers(novel, range(4, 8)) == ["Ann", "Tom", "Ann", "Tom"]

    label(novel, 4, "Tom", curator)
    label(novel, 10 * TURNS + 5, "Ann", curator)
    assert not whole_readings
    assert speakers(novel, [5]) != ["Tom"], "he does not answer himself"
    remembering = results(novel)
    for old, new in zip(before[-30:], remembering["turns"][-30:], strict=True):
        assert old[:4] == new[:4]

    forget_books()
    novel.runs.filter(stage="speakers").update(inputs={})
    assert results(rerun(novel)) == remembering
    assert len(whole_readings) == 1


def test_labels_are_settled_in_batches_and_an_undo_restores_the_results(
    novel, curator, whole_readings
):
    before = results(novel)
    label(novel, 4, "Tom", curator)
    undo(Edit.objects.latest("pk"), user=curator)
    assert results(rerun(novel)) == before

    for position in (4, 20):
        label(novel, position, "Tom", curator)
    assert not whole_readings
    label(novel, 36, "Tom", curator)
    [(_, _, constraints, *_)] = whole_readings
    assert sorted(constraints.speakers) == [4, 20, 36]


@pytest.mark.parametrize(
    ("position", "name", "is_settled"),
    [
        (0, "Ann", False),  # it agrees with "said Ann"
        (0, "Eve", True),  # "Ann" may be Eve's other name
        (4, "Zed", True),  # the cast has no Zed yet
    ],
)
def test_a_label_that_may_change_the_cast_is_settled_at_once(
    novel, curator, whole_readings, position, name, is_settled
):
    label(novel, 20, "Tom", curator)
    label(novel, position, name, curator)

    assert [sorted(given[2].speakers) for given in whole_readings] == [[position, 20]] * is_settled
    assert speakers(novel, [position, 20]) == [name, "Tom"]
    assert who(novel, name).is_listed


def test_a_label_of_another_kind_is_never_hidden_by_what_is_remembered(novel, curator):
    label(novel, 4, "Tom", curator)
    label_gender(who(novel, "Tom"), "female", user=curator)
    rerun(novel)
    remembering = results(novel)

    forget_books()
    novel.runs.filter(stage="speakers").update(inputs={})
    assert results(rerun(novel)) == remembering
    assert speakers(novel, [4]) == ["Tom"]

from uuid import uuid4

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from analysis.document.spans import Span
from annotations.actions.team import adjudicate, assign
from annotations.kinds.merge import merge
from annotations.kinds.quotation import remove_quotation, split_turn
from annotations.kinds.speaker import label_speaker
from annotations.kinds.type import label_type
from annotations.models import Assignment, Label
from tests.books import make_user, rerun, turn_saying, who


class Desk:
    def __init__(self, book, user):
        self.book, self.user, self.client = book, user, Client()
        self.client.force_login(user)

    def get(self, route, **query):
        return self.client.get(reverse(f"review:{route}", args=[self.book.slug]), query)

    def card(self, **query):
        return self.get("card", **query).json()["card"]

    def left(self, **query):
        return self.get("card", **query).json()["progress"]["left"]

    def voice(self, turn):
        rows = self.card(at=turn.start_char)["rows"]
        return next(row["voice"] for row in rows if row.get("start") == turn.start_char)

    def post(self, **entry):
        entry = {"user": self.user.pk, "token": uuid4(), **entry}
        address = reverse("review:save", args=[self.book.slug])
        return self.client.post(address, entry, content_type="application/json")

    def save(self, turns, speaker, **entry):
        answers = [{"start": t.start_char, "end": t.end_char, "speaker": speaker} for t in turns]
        return self.post(answers=answers, **entry)

    def first(self, count, **query):
        starts = []
        for _ in range(count):
            starts.append(self.card(without=",".join(map(str, starts)), **query)["start"])
        return starts


def test_queues(book, annotator, curator):
    desk, other = Desk(book, annotator), Desk(book, make_user("other", "add_label"))
    turns = list(book.turns.all())
    starts = [turn.start_char for turn in turns]
    assert desk.first(3) == [turn.start_char for turn in book.turns.order_by("review_rank")[:3]]
    assert desk.first(2, queue="order", after=starts[-1]) == [starts[-1], starts[0]]
    someone = book.turns.filter(speaker__isnull=False).first().speaker
    assert desk.left(queue="character", character=someone.pk) == someone.turns.count()
    assert desk.card(queue="character") is None

    drawn = desk.first(5, queue="sample")
    assert drawn != sorted(drawn)
    turn = book.turns.get(start_char=drawn[0])
    other.save([turn], "Ann")
    assert desk.first(4, queue="sample") == drawn[1:]

    assignment = assign(book, [annotator], user=curator)
    assert desk.left(assignment=assignment.pk) == len(turns)
    desk.save([turn], "Bea")
    assert desk.left(assignment=assignment.pk) == len(turns) - 1
    for one in (desk, other, Desk(book, curator)):
        assert one.card(queue="disputed")["start"] == turn.start_char

    part = next(one for one in turns if one != turn)
    Assignment.objects.update(start_char=part.start_char, end_char=part.end_char)
    assert desk.left(assignment=assignment.pk) == 1
    assert desk.get("review", queue="sample").context["setup"]["isSample"]
    partial = desk.get("review", queue="sample", assignment=assignment.pk)
    assert not partial.context["setup"]["isSample"]


def test_blind_labels_and_candidates(book, annotator, curator):
    desk, outsider = Desk(book, annotator), Desk(book, make_user("outsider", "add_label"))
    first, second, third = book.turns.all()[:3]
    label_speaker(book, first.span, "Public Name", user=curator)
    assignment = assign(book, [annotator], user=curator, is_blind=True)
    assert outsider.voice(first)["name"] == "Public Name"
    assert desk.voice(first)["standing"] == "guess"
    assert "Public Name" not in desk.get("card", at=second.start_char).text
    assert desk.left(character=who(book, "Public Name").pk, assignment=assignment.pk) == 0

    before = desk.left()
    desk.save([second], "Secret Name")
    assert desk.left() == before - 1
    assert desk.voice(second).items() >= {"name": "Secret Name", "standing": "blind"}.items()
    assert "Secret Name" in desk.get("cast").text
    for route in ("card", "cast", "review"):
        seen = outsider.get(route, at=second.start_char, queue="character")
        assert "Secret Name" not in seen.text
    for unknown in (desk.voice(second)["speaker"], 10**8):
        assert outsider.get("review", character=unknown).status_code == 404
    adjudicate(second, "Secret Name", user=curator)
    assert Desk(book, curator).voice(second)["standing"] == "blind"
    assert outsider.save([third], desk.voice(second)["speaker"]).status_code == 400

    outsider.save([book.turns.last()], "Twin")
    kept, twin = who(book, "Public Name"), who(book, "Twin")
    guess = {"model_speaker": twin, "confidence": 0.5, "runners_up": [[kept.pk, 0.25]]}
    book.turns.filter(pk=third.pk).update(**guess)
    merge(twin, kept, user=curator)
    leader, *others = outsider.card(at=third.start_char)["candidates"]
    assert leader == {"speaker": kept.pk, "name": "Public Name", "chance": 0.75}
    assert others
    assert {kept.pk, twin.pk}.isdisjoint(one["speaker"] for one in others)


def test_saving_and_refusals(book, annotator, reader):
    desk, token = Desk(book, annotator), uuid4()
    turns = list(book.turns.all()[:3])
    for _ in range(2):
        assert desk.save(turns[:1], "_group", token=token, sampled=True).status_code == 204
    assert Label.objects.get().details == {"sampled": True, "guess": turns[0].speaker_id}
    desk.save(turns[1:], "Ann", sampled=True)
    assert [label.details for label in Label.objects.filter(value="Ann")] == [{}, {}]

    Desk(book, make_user("other", "add_label")).post(undoes=token)
    assert Label.objects.standing().count() == 3
    for _ in range(2):
        assert desk.post(undoes=token).json()["isRestored"]
    assert Label.objects.standing().count() == 2

    for speaker in ("", "x" * 201, "a\0b", 10**30, None, True, ["Ann"]):
        assert desk.save(turns, speaker).status_code == 400
    for entry in ({}, {"token": "x"}, {"answers": [{"start": -1, "end": 10**12, "speaker": "A"}]}):
        assert desk.post(**entry).status_code == 400
    assert desk.save(turns, "Ann", user=reader.pk).status_code == 403
    assert desk.get("card", queue="other").status_code == 400
    assert desk.get("card", assignment="x").status_code == 404
    onlooker = Desk(book, reader)
    assert onlooker.save(turns, "Ann").status_code == 403
    assert {onlooker.get(route).status_code for route in ("review", "card", "cast")} == {403}
    assert Label.objects.count() == 3

    label_type(who(book, "Ann"), "GPE", user=annotator)
    assert "Only people speak" in desk.save(turns[:1], "Ann").text
    assert "Ann" not in [one["name"] for one in desk.card(at=turns[1].start_char)["candidates"]]
    for quotation in list(turns[0].quotations.all()):
        remove_quotation(book, quotation.span, user=annotator)
    for stale in (turns[:1], turns):
        assert "no quotation" in desk.save(stale, "Bea").text
    assert not Label.objects.filter(value="Bea").exists()


def test_a_split_turn_leaves_its_label_with_the_first_half(book, annotator):
    desk, whole = Desk(book, annotator), turn_saying(book, "kindness to let")
    opening, closing = (one.span for one in whole.quotations.all())
    desk.save([whole], "Ann")
    split_turn(book, closing, user=annotator)
    first, second = (book.turns.get(start_char=one.start) for one in (opening, closing))
    assert (first.spoken_by, second.is_labelled) == ("Ann", False)
    assert desk.card(queue="order", after=first.start_char)["start"] == second.start_char
    assert desk.voice(second)["standing"] == "guess"

    # This brings only the second half up to date, and Ann would make it a tie.
    Desk(book, make_user("other", "add_label")).save([second], "Bea")
    assert book.turns.get(pk=second.pk).spoken_by == "Bea"
    assert rerun(book).turns.filter(speaker__name="Ann", is_labelled=True).get() == first


def test_the_passage_is_the_text_and_costs_the_same_in_a_longer_book(analysed, annotator):
    speech = "“Row,” said Ann, “or 🚣 swim.” Tom sighed. “No,” said Tom."
    scene = f"🌊 It rained.\n\n{speech}\n\nIt rained on.\n\n"
    queries = []
    for repeats in (12, 1):
        book = analysed((scene * repeats).replace("\n", "\r\n"))
        desk, turn = Desk(book, annotator), book.turns.first()
        with CaptureQueriesContext(connection) as asked:
            rows = desk.card(at=turn.start_char)["rows"]
        queries.append(len(asked))
    pieces = [piece for row in rows for piece in row["pieces"]]
    assert "".join("".join(text for text, _ in pieces).split()) == "".join(scene.split())
    assert [text for text, is_speech in pieces if is_speech] == ["Row,", "or 🚣 swim.", "No,"]
    assert Span(rows[1]["start"], rows[1]["end"]) == turn.span
    assert queries[0] == queries[1]

import pytest
from django.urls import reverse
from scipy.stats import binomtest

from annotations.actions.team import assign, close_assignment
from annotations.actions.undo import undo
from annotations.kinds.merge import merge
from annotations.kinds.speaker import label_speaker, label_speakers
from annotations.models import Answer
from annotations.review import accuracy as estimating
from annotations.review.accuracy import Estimate, estimate, wilson
from tests.books import make_user, who


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (0, 30), (1, 2), (81, 100), (30, 30)])
def test_wilson_interval_agrees_with_scipy(hits, trials):
    expected = binomtest(hits, trials).proportion_ci(method="wilson")
    assert wilson(hits, trials) == pytest.approx((hits / trials, *expected), abs=1e-12)


def test_labelled_turns_count_as_right():
    found = Estimate(right=80, wrong=20, settled=100, unsettled=300)
    low, high = binomtest(80, 100).proportion_ci(method="wilson")
    assert found.of_book == pytest.approx((0.85, 0.25 + 0.75 * low, 0.25 + 0.75 * high))


def test_only_the_sample_is_judged(book, annotator, curator, client, monkeypatch):
    turns = iter(book.turns.filter(speaker__isnull=False).select_related("speaker"))

    def draw(answer=None, user=annotator):
        turn = next(turns)
        return turn, label_speaker(book, turn.span, answer or turn.speaker, user=user, sampled=True)

    right, _ = draw()
    label_speaker(book, right.span, right.speaker, user=curator, sampled=True)
    overruled, _ = draw()
    label_speaker(book, overruled.span, "A Stranger", user=curator)
    corrected, _ = draw("A Slip")
    label_speaker(book, corrected.span, corrected.speaker, user=annotator)
    twin, _ = draw("A Twin")
    draw(Answer.NOT_SPEECH)
    draw(Answer.UNKNOWABLE)
    tied, _ = draw()
    label_speaker(book, tied.span, "A Rival", user=make_user("second", "add_label"))
    undo(draw()[1].edit, user=annotator)
    label_speakers(book, [(next(turns).span, "A Stranger")], user=annotator)
    blind = assign(book, [annotator], user=curator, is_blind=True)
    draw()

    # Of the eight labelled turns, one is disputed and two have no speaker to get right.
    unsettled = book.turns.count() - 7
    assert estimate(book) == Estimate(2, 3, 1, 1, settled=5, unsettled=unsettled)
    merge(twin.speaker, who(book, "A Twin"), user=curator)
    close_assignment(blind, user=curator)
    assert estimate(book) == Estimate(4, 2, 1, 1, settled=6, unsettled=unsettled - 1)

    client.force_login(annotator)
    overview = reverse("pages:book", args=[book.slug])
    assert "Once 24 more randomly drawn turns" in client.get(overview).text
    monkeypatch.setattr(estimating, "SMALLEST_SAMPLE", 6)
    text = client.get(overview).text
    assert "(67%; 95% Wilson interval 30–90%)" in text
    assert "1 further turn whose speaker cannot be known" in text

from pathlib import Path

from django.contrib.auth.models import User
from django.db.models import Count

from annotations.models import Book, Label
from annotations.permissions import install_roles
from narrdb.benchmarks import workbench
from tests.books import make_user


def test_no_label_is_lost_while_a_team_works_through_reruns(transactional_db, book):
    team = [make_user(f"annotator-{number}", "add_label") for number in range(3)]
    first = book.turns.get(review_rank=1)

    metrics = workbench.measure_team(book, team, saves=4, pause=0.1)

    assert (metrics["team_labels_sent"], metrics["team_labels_lost"]) == (12, 0)
    assert metrics["team_reruns"] >= 1
    standing = Label.objects.counted()
    assert standing.count() == 12
    at_once = standing.overlapping(first.span).aggregate(people=Count("user", distinct=True))
    assert at_once["people"] == 3


def test_a_stored_book_is_left_as_it_was(book, monkeypatch):
    install_roles()
    monkeypatch.setattr(workbench, "_SAVES", 3)
    # The team's threads could not see this test's transaction.
    monkeypatch.setattr(workbench, "measure_team", lambda book, team: {})
    turns = list(book.turns.values())

    assert workbench.measure(Path(book.slug))["saves"] == 3

    assert list(book.turns.values()) == turns
    assert Book.objects.get().status == "ready"
    assert not Label.objects.exists()
    assert not User.objects.exists()

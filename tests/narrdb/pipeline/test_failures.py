"""Stages that fail, workers that die, and books that change or vanish meanwhile."""

import psycopg
import pytest
from django.db import connection
from django_q.models import OrmQ

from analysis.document.spans import Span
from annotations.actions.books import delete_book, move_body, retry
from annotations.models import Book
from narrdb.books.stage import EncodeStage
from narrdb.pipeline import runner
from narrdb.pipeline.queue import analyse_book, requeue_abandoned
from narrdb.pipeline.runner import MAX_ATTEMPTS, bring_up_to_date
from narrdb.quotations.stage import QuotationsStage
from narrdb.sample import STORY

TEXT = "Front matter.\n\n“Good morning,” said Ada."


def statuses(book):
    book.refresh_from_db()
    return book.status, dict(book.runs.values_list("stage", "status"))


def meanwhile(monkeypatch, action):
    """Do `action` once, after the encoder has run and before its result is stored."""
    compute = EncodeStage.compute

    def interrupted(stage, *arguments):
        result = compute(stage, *arguments)
        monkeypatch.undo()
        action()
        return result

    monkeypatch.setattr(EncodeStage, "compute", interrupted)


def test_a_failure_stores_nothing_stops_what_follows_and_can_be_retried(add_text, monkeypatch):
    store = QuotationsStage.store

    def broken(*arguments):
        store(*arguments)
        raise ValueError("no room\nand more")

    book = add_text(TEXT)
    monkeypatch.setattr(QuotationsStage, "store", broken)
    analyse_book(book.pk)
    status, stages = statuses(book)
    assert (status, stages["arcs"], stages["speakers"]) == ("failed", "done", "waiting")
    assert book.runs.get(status="failed").error == "ValueError: no room"
    assert not book.turns.exists()

    monkeypatch.undo()
    retry(book)
    analyse_book(book.pk)
    assert (statuses(book)[0], book.turns.count()) == ("ready", 1)


def test_a_stage_that_keeps_killing_its_worker_stops(add_text):
    book = add_text(TEXT)
    book.runs.filter(stage="encode").update(status="running", attempts=MAX_ATTEMPTS)
    analyse_book(book.pk)
    assert statuses(book)[0] == "failed"
    assert "stopped 3 times" in book.runs.get(stage="encode").error


def test_a_book_that_a_worker_cannot_even_plan_is_not_queued_for_ever(add_text, monkeypatch):
    def missing(stage, language):
        raise FileNotFoundError("no weights")

    book = add_text(TEXT)
    OrmQ.objects.all().delete()
    monkeypatch.setattr(EncodeStage, "parameters", missing)
    analyse_book(book.pk)
    requeue_abandoned()
    assert (statuses(book)[0], OrmQ.objects.count()) == ("failed", 0)
    assert book.runs.get(status="failed").error == "FileNotFoundError: no weights"


@pytest.mark.parametrize("stages", ["waiting", "done"])
def test_nor_does_it_keep_other_books_from_being_recovered(add_text, monkeypatch, stages):
    inputs = EncodeStage.inputs

    def missing(stage, book, runs=None):
        if book == broken:
            raise FileNotFoundError("no weights")
        return inputs(stage, book, runs)

    broken, other = add_text("One."), add_text("Two.")
    OrmQ.objects.all().delete()
    Book.objects.update(status="running")
    broken.runs.update(status=stages)
    monkeypatch.setattr(EncodeStage, "inputs", missing)
    requeue_abandoned()
    assert [task.payload for task in OrmQ.objects.all()] == [f"book {other.pk}"]
    assert statuses(broken)[0] == "failed"
    assert broken.runs.get(status="failed").error == "FileNotFoundError: no weights"


def test_a_timeout_is_recorded(add_text, monkeypatch):
    def time_out():
        raise SystemExit

    book = add_text(TEXT)
    meanwhile(monkeypatch, time_out)
    with pytest.raises(SystemExit):
        analyse_book(book.pk)
    assert "out of time" in book.runs.get(stage="encode").error


def test_a_result_for_an_old_body_is_not_stored(add_text, curator, monkeypatch):
    book = add_text(TEXT)
    meanwhile(monkeypatch, lambda: move_body(book, Span(15, len(TEXT)), user=curator))
    bring_up_to_date(book.pk)
    assert (book.chunks.get().start_char, book.runs.get(stage="encode").results) == (15, 1)


def test_a_book_deleted_while_running(add_text, monkeypatch):
    book = add_text(TEXT)
    meanwhile(monkeypatch, lambda: delete_book(Book.objects.get()))
    assert bring_up_to_date(book.pk)
    assert not Book.objects.exists()


def test_the_work_on_a_deleted_book_stops_at_its_next_report(add_text, monkeypatch):
    def delete(stage, share):
        shares.append(share)
        if share and Book.objects.exists():
            delete_book(Book.objects.get())

    book, shares = add_text(STORY.read_text()), []
    monkeypatch.setattr(runner, "_PROGRESS_SECONDS", 0)
    assert bring_up_to_date(book.pk, delete)
    assert len([share for share in shares if share]) == 1


def test_recovery_queues_only_abandoned_books(add_text):
    waiting, abandoned = add_text("One."), add_text("Two.")
    OrmQ.objects.latest("pk").delete()
    Book.objects.filter(pk=abandoned.pk).update(status="running")
    requeue_abandoned()
    assert [task.payload for task in OrmQ.objects.order_by("pk")] == [
        f"book {book.pk}" for book in (waiting, abandoned)
    ]


def test_a_book_that_another_process_has_is_left_to_it(add_text):
    book = add_text(TEXT)
    OrmQ.objects.all().delete()
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute("SELECT pg_advisory_lock(hashtext('narrdb book'), %s)", [book.pk])
        assert not bring_up_to_date(book.pk)
        requeue_abandoned()
    assert not book.chunks.exists()
    assert not OrmQ.objects.exists()

"""Real clusters that are killed, cut off from the database, or kept busy."""

import os
import signal

import pytest
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ

from analysis.document.language import Pole, Seeds
from annotations.actions.books import delete_book
from annotations.kinds.speaker import label_speaker
from annotations.models import Book, Chunk, StageRun, Study
from narrdb.axes.building import from_contexts
from narrdb.database.connection import embedded_server
from narrdb.pipeline.plan import STAGES
from narrdb.pipeline.runner import MAX_ATTEMPTS
from narrdb.sample import STORY
from narrdb.server.processes import stop_cluster
from narrdb.studies import running
from narrdb.workers.tasks import count_workers
from tests.installations import is_alive, kill_with_children, wait_until
from tests.narrdb.faults.visible import (
    failure_shown,
    press_retry,
    status,
    visible,
    wait_until_ready,
)


def tale(name):
    return f"“Good morning,” said {name}.\n\n“It is evening,” said Ben."


@pytest.fixture
def add(add_text):
    return lambda *names: [add_text(tale(name), name) for name in names]


def ran_once(*books):
    runs = StageRun.objects.filter(book__in=books)
    return list(runs.values_list("results", flat=True)) == [1] * len(STAGES) * len(books)


def speakers(book):
    return [turn.speaker.name for turn in book.turns.all()]


def test_the_pool_gives_what_django_q2s_own_cluster_gives(processes, add):
    found = []
    for start in (lambda: processes.start("qcluster"), processes.cluster):
        (book,) = add("Ada")
        cluster = start()
        wait_until_ready(book)
        assert ran_once(book)
        found.append(list(book.turns.values_list("start_char", "speaker__name", "confidence")))
        kill_with_children(cluster)
        delete_book(book)

    assert found[0] == found[1] != []


def test_a_worker_killed_in_each_stage(processes, add_text, annotator, admin_client):
    book = add_text(STORY.read_text()[:4000])
    gates = [
        [processes.gate(book, stage.name, point) for point in ("computed", "written")]
        for stage in STAGES
    ]
    processes.cluster()
    after = None
    for stage, (computed, written) in zip(STAGES, gates, strict=True):
        computed.arrival()
        before = visible(admin_client)
        assert before != after, "the stage before this one has stored nothing"
        if stage.name == "speakers":
            label_speaker(book, book.turns.first().span, "The Tide", user=annotator)
            before = visible(admin_client)
        computed.open()
        written.arrival().kill()
        written.arrival()
        after = visible(admin_client)
        assert after == before
        assert status(book) == "running"
        for page in ("", "read/"):
            assert admin_client.get(f"/books/{book.slug}/{page}").status_code == 200
        written.open()

    wait_until_ready(book)
    assert ran_once(book)
    assert (book.labels.count(), speakers(book)[0]) == (1, "The Tide")


def test_a_book_that_always_kills_its_worker_stops_and_blocks_no_other(
    processes, add, admin_client
):
    fatal, other = add("Ada", "Eve")
    gate = processes.gate(fatal, "encode", "computed")
    processes.cluster()
    for _ in range(MAX_ATTEMPTS):
        gate.arrival().kill()

    wait_until_ready(other)
    assert "stopped 3 times" in failure_shown(admin_client, fatal)
    assert len(processes.arrivals(gate.name)) == MAX_ATTEMPTS
    assert not fatal.chunks.exists()

    # Nor does the death of a worker that has nothing in hand stop the next.
    wait_until_ready(*add("Ivy"))
    (idle,) = processes.arrivals("ivy encode computed")
    os.kill(idle, signal.SIGKILL)
    gate.open()
    press_retry(admin_client, fatal)
    wait_until_ready(fatal)


def test_stopping_the_workers_is_no_failed_try(processes, add):
    (book,) = add("Ada")
    gate = processes.gate(book, "mentions", "written")
    cluster = processes.cluster()
    gate.arrival()

    stop_cluster(cluster.pid)

    assert book.runs.get(stage="mentions").attempts == 0
    gate.open()
    processes.cluster()
    wait_until_ready(book)
    assert ran_once(book)


def test_a_busy_cluster_holds_no_book_back_and_a_task_delivered_twice_runs_once(processes, add):
    held, *others = books = add("Ada", "Eve", "Ivy")
    gate = processes.gate(held, "encode", "computed")
    processes.cluster()
    gate.arrival()
    for book in books:
        OrmQ.objects.create(key="bulk", payload=f"book {book.pk}", lock=timezone.now())

    processes.cluster()

    wait_until_ready(*others)
    wait_until(lambda: not OrmQ.objects.exists())
    gate.open()
    wait_until_ready(held)
    assert ran_once(*books)
    assert [len(processes.arrivals(f"{book.slug} encode computed")) for book in books] == [1] * 3


def test_a_rerun_passes_an_import_and_a_label_saved_meanwhile_gets_another(
    processes, add, annotator
):
    processes.cluster()
    (labelled,) = add("Ada")
    wait_until_ready(labelled)
    importing, following = (processes.gate(slug, "encode", "computed") for slug in ("eve", "ivy"))
    imported = add("Eve", "Ivy")
    importing.arrival()

    rerunning = processes.gate(labelled, "speakers", "computed")
    first, second = labelled.turns.all()
    label_speaker(labelled, first.span, "The Tide", user=annotator)
    rerunning.arrival()
    label_speaker(labelled, second.span, "Latecomer", user=annotator)
    rerunning.open()

    wait_until_ready(labelled)
    assert speakers(labelled) == ["The Tide", "Latecomer"]
    assert labelled.runs.get(stage="speakers").inputs["labels"]["count"] == 2
    assert list(map(status, imported)) == ["running", "queued"]

    # A job waits for the book in hand only.
    build = from_contexts(Seeds("time", Pole("", ("morning",)), Pole("", ("evening",))), "en")
    importing.open()
    following.arrival()
    build.refresh_from_db()
    assert build.status == "done", build.error


def test_studies_and_books_never_wait_for_each_other(processes, add):
    studying = processes.gate("study", "begun")
    processes.cluster()
    wait_until_ready(*add("Ada"))
    studies = [running.start("arcs", {"seed": seed}) for seed in range(10)]
    studying.arrival()

    wait_until_ready(*add("Eve"))

    encoding = processes.gate("ivy", "encode", "computed")
    add("Ivy")
    encoding.arrival()
    Study.objects.exclude(pk__in=[study.pk for study in studies[:2]]).delete()
    studying.open()
    studying.arrival()


def test_a_worker_stuck_in_native_code_is_killed_and_its_task_fails(processes, add, admin_client):
    stuck, other = add("Ada", "Eve")
    study = running.start("arcs", {})
    gates = [processes.gate(stuck, "encode", "written"), processes.gate("study", "begun")]
    for gate in gates:
        (processes.folder / f"{gate.name} stuck").touch()
    processes.cluster()
    workers = [gate.arrival() for gate in gates]

    wait_until_ready(other)

    wait_until(lambda: not any(map(is_alive, workers)))
    wait_until(lambda: Study.objects.get(pk=study.pk).error == "It ran out of time.")
    assert "ran out of time" in failure_shown(admin_client, stuck)
    assert [len(processes.arrivals(gate.name)) for gate in gates] == [1, 1]


def test_books_deleted_while_running_and_while_queued(processes, add):
    in_hand, queued, kept = add("Ada", "Eve", "Ivy")
    gate = processes.gate(in_hand, "quotations", "computed")
    processes.cluster()
    gate.arrival()

    delete_book(in_hand)
    delete_book(queued)
    gate.open()

    wait_until_ready(kept)
    assert [chunk.book for chunk in Chunk.objects.all()] == list(Book.objects.all()) == [kept]
    assert not OrmQ.objects.exists()
    assert processes.log() == ""


def restart_database(*, crash=False):
    server = embedded_server()
    connection.close()
    if crash:
        kill_with_children(server.process())
    else:
        server.stop()
    server.start()


@pytest.mark.parametrize("workers", [0, 1])
def test_postgresql_restarted_during_an_ingest(processes, tmp_path, annotator, workers):
    """Without workers, the command does the analysis itself."""
    for name in ("Ada", "Eve"):
        (tmp_path / f"{name}.txt").write_text(tale(name))
    adding, storing = processes.gate("eve", "added"), processes.gate("ada", "speakers", "written")
    computing = processes.gate("ada", "speakers", "computed")
    if workers:
        processes.cluster()
        wait_until(count_workers)
    command = processes.start("ingest", str(tmp_path))

    adding.arrival()
    restart_database()
    assert [book.slug for book in Book.objects.all()] == ["ada"]
    adding.open()

    computing.arrival()
    book = Book.objects.get(slug="ada")
    label_speaker(book, book.turns.first().span, "The Tide", user=annotator)
    computing.open()
    storing.arrival()
    restart_database(crash=bool(workers))
    assert not book.entities.filter(name="Ben").exists()
    storing.open()

    wait_until(lambda: not is_alive(command))
    assert "ingest succeeded" in processes.log(), processes.log()
    assert list(map(status, Book.objects.all())) == ["ready"] * 2
    assert speakers(book) == ["The Tide", "Ben"]
    if workers:
        wait_until(count_workers)

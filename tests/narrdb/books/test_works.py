"""A collection in the server: its cast, its filters and its studies."""

import json
from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.errors import UserError
from analysis.readers.files import read_book
from annotations.actions.books import add_book
from annotations.actions.undo import undo
from annotations.kinds.gender import label_gender
from annotations.kinds.merge import merge
from annotations.kinds.name import rename
from annotations.kinds.work import join_work, start_work
from annotations.models import Character
from tests.books import rerun, turn_saying, who
from tests.stories import STORIES, collection
from tests.studying import rows, run

FERRY, ORCHARD, BELL = STORIES


@pytest.fixture
def stories(db):
    """Stored with no sections, as by a release that knew no works."""
    document = read_book("winter.txt", collection().encode())
    return rerun(add_book(replace(document, sections=())).book)


def exported(table, **options):
    call_command("export", table, book="winter", stdout=(output := StringIO()), **options)
    return [json.loads(line) for line in output.getvalue().splitlines()]


def marys(book):
    return [turn_saying(book, words).speaker for words in ("Shall we cross", "Dinner is at one")]


def test_namesakes_are_apart_and_keep_their_rows_until_somebody_merges_them(stories, annotator):
    works = {row["name"]: row["works"] for row in exported("characters")}
    assert works["Edwin Lacey"] == [FERRY, BELL]
    first, second = marys(stories)
    assert (works[first.name], works[second.name]) == ([FERRY], [ORCHARD])
    assert (first.name, second.name) == ("Mary (The Ferry)", "Mary (The Orchard)")

    orchard = stories.sections.get(work=ORCHARD).start_char
    label_gender(first, "other", user=annotator)
    start_work(stories, orchard, "Apples", user=annotator)
    assert marys(rerun(stories)) == [first, second]
    assert marys(stories)[1].name == second.name

    merged = merge(second, first, user=annotator)
    assert marys(rerun(stories)) == [first, first]
    undo(merged.edit, user=annotator)
    assert marys(rerun(stories)) == [first, second]

    join_work(stories, orchard, user=annotator)
    assert set(stories.runs.filter(status="waiting").values_list("stage", flat=True)) >= {
        "speakers",
        "structure",
    }
    assert marys(rerun(stories)) == [first, first]
    assert Character.objects.get(pk=first.pk).gender == "other"


def test_filters_and_studies_by_work(stories, client, reader):
    said = exported("quotations", work="the bell")
    assert {row["speaker"] for row in said} == {"Rhoda", "Simeon", "Edwin Lacey"}
    assert {row["work"] for row in exported("chunk_scores")} <= set(STORIES)
    assert {row["name"] for row in exported("characters", work=BELL)} >= {"Rhoda", "Edwin Lacey"}
    assert "Pryor" not in {row["name"] for row in exported("characters", work=BELL)}

    client.force_login(reader)
    network = reverse("api-network", args=["winter", "csv"])
    for address in ("/books/winter/characters/", network, "/api/v1/turns/"):
        query = {"graph": "conversation"} if "network" in address else {}
        everything, one = (
            client.get(address, query | more).getvalue().decode() for more in ({}, {"work": BELL})
        )
        assert "Simeon" in one
        assert everything.count("Pryor") > one.count("Pryor")
    for page in ("", "network/", "emotion/"):
        assert (
            f'value="{BELL}" selected' in client.get(f"/books/winter/{page}", {"work": BELL}).text
        )
    refused = client.get("/api/v1/turns/", {"book": "winter", "work": "The Mill"})
    assert (refused.status_code, ORCHARD in refused.text) == (400, True)

    study = run("dynamics", take="works", window=20, lexicon="contextual", dimensions="valence")
    voices = {row["book"]: row["tokens"] for row in rows(study, "voices", voice_kind="novel")}
    assert list(voices) == ["winter--the-ferry", "winter--the-orchard", "winter--the-bell"]
    assert max(voices.values()) < 200
    assert "3 works by 1 author" in study.provenance["method"]
    with pytest.raises(UserError, match="only whole books"):
        run("concept", take="works")


def test_one_who_was_renamed_before_there_were_works_stays_one_character(stories, annotator):
    rename(doctor := who(stories, "Edwin Lacey"), "The Doctor", user=annotator)
    stories.entities.update(anchor_offsets=[])
    rerun(stories)
    assert turn_saying(stories, "a rough night").speaker_id == doctor.pk
    assert turn_saying(stories, "This too").speaker_id == doctor.pk

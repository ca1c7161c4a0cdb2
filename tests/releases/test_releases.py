"""Every release's database and public names, as `make.py` recorded them, against today's code.

If one of these fails, mend the code. Record again only a release that has not been published.
"""

import json
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotations.actions.team import close_assignment
from annotations.models import Book, Label, StageRun, Study, StudyChart
from narrdb.backup.restore import restore
from tests.books import rerun, turn_saying, who
from tests.databases import new_database
from tests.printed import png_is_grey, png_width_and_dpi
from tests.releases import observing
from tests.releases.library import TOKEN

each_release = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda folder: folder.name
)


def missing(expected):
    found = observing.contents()
    return [
        (name, row) for name, rows in expected.items() for row in rows if row not in found[name]
    ]


def speaker_of(book, words):
    return turn_saying(book, words).speaker


def check_in_force(book):
    assert speaker_of(book, "a generous nature") == who(book, "The Warden")
    assert (who(book, "the lodger").name, who(book, "the lodger").gender) == ("The Doctor", "other")
    assert turn_saying(book, "Flags hung")
    assert str(speaker_of(book, "crumbs in your beard")) != "Blind Guess"


@each_release
def test_its_database_opens_and_a_rerun_loses_nothing(
    release, django_db_modify_db_settings, django_db_blocker
):
    expected = json.loads((release / "contents.json").read_text("utf-8"))
    with django_db_blocker.unblock(), new_database():
        manifest = restore(release / "backup.zip").manifest

        assert not missing(expected)
        story = Book.objects.get(slug="sample")
        check_in_force(story)
        client = Client(headers={"Authorization": f"Token {TOKEN}"})
        assert len(client.get("/api/v1/sql/?saved=lengths").json()["results"]) == 2
        assert client.get(f"/api/v1/studies/{Study.objects.get().pk}/").json()["tables"]
        chart = StudyChart.objects.earliest("pk")
        figure = f"/api/v1/studies/{chart.study_id}/charts/{chart.name}.png"
        printed = client.get(f"{figure}?width=column&style=greyscale").getvalue()
        assert (png_width_and_dpi(printed), png_is_grey(printed)) == ((85, 400), True)
        assert client.get("/api/v1/search/?q=a+storm&book=sample").json()["results"]

        StageRun.objects.update(inputs={})
        for book in Book.objects.all():
            rerun(book)

        assert not StageRun.objects.filter(inputs={}).exists()
        assert not missing(expected)
        assert Label.objects.count() == manifest.tables["annotations_label"].rows
        check_in_force(story)
        close_assignment(story.assignments.get(), user=User.objects.get(username="curator"))
        assert speaker_of(story, "crumbs in your beard").name == "Blind Guess"


@each_release
def test_its_commands_routes_and_columns_remain(release, db):
    promised = set((release / "surface.txt").read_text().splitlines())

    assert promised - observing.surface() == set()

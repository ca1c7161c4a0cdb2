import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from analysis.errors import UserError
from annotations.exchange.cast import import_cast
from annotations.kinds.gender import label_gender
from annotations.kinds.name import rename
from annotations.kinds.speaker import label_speaker
from annotations.models import Character
from tests.books import rerun, turn_saying, who

CAST = """name,aliases,gender
Thomas Penhallow,Tom|Tom Penhallow,male
Zoë Penhallow,Mrs. Penhallow|his mother,female
Nobody Here,,
"""


def members(book):
    rows = book.labels.standing().filter(kind="cast")
    return [(row.value, row.details["aliases"], row.details["gender"]) for row in rows]


def test_members_keep_the_ids_of_those_found_and_take_the_files_names(book, tmp_path):
    tom = who(book, "Tom")
    (tmp_path / "cast.csv").write_text(CAST, encoding="utf-8")
    call_command("import_cast", book.slug, str(tmp_path / "cast.csv"))
    book.refresh_from_db()
    assert book.status == "queued"
    rerun(book)
    speaker = turn_saying(book, "taking the boat").speaker
    assert (speaker.pk, speaker.name, speaker.gender_source) == (
        tom.pk,
        "Thomas Penhallow",
        "annotator",
    )
    assert turn_saying(book, "Be home before").speaker.name == "Zoë Penhallow"
    assert Character.objects.filter(name="Nobody Here", gender="unknown").exists()


def test_a_cast_can_come_before_the_analysis(add_text):
    book = add_text('"Hello," said Tom.')
    import_cast(book, CAST.encode(), user="ada")
    assert rerun(book).turns.get().speaker.name == "Thomas Penhallow"


def test_a_second_import_replaces_the_first(book):
    import_cast(book, CAST.encode(), user="ada")
    assert import_cast(book, CAST.encode(), user="ada").unchanged == 3
    assert book.labels.count() == 3
    result = import_cast(book, CAST.replace("Nobody Here,,", "").encode(), user="ada")
    assert (result.changed, result.dropped) == (0, 1)
    assert not Character.objects.filter(name="Nobody Here").exists()


def test_any_gender_label_outranks_the_list(book, annotator):
    label_gender(who(book, "Tom"), "other", user=annotator)
    import_cast(book, CAST.encode(), user="ada")
    assert who(book, "Tom").gender == "other"


def test_a_labelled_character_who_is_a_members_alias_joins_them(book, annotator):
    turn = book.turns.first()
    label_speaker(book, turn.span, "Tommy Boy", user=annotator)
    import_cast(book, b"name,aliases,gender\nTom Penhallow,Tom|Tommy Boy,m", user="ada")
    assert rerun(book).turns.first().speaker == who(book, "Tom")


@pytest.mark.parametrize(
    "data",
    [
        CAST.replace(",", ";").encode("cp1252"),
        CAST.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        (
            "The cast\n\n" + CAST.replace("name,al", "NAME, Al").replace("|", " | ") + ",,\n"
        ).encode(),
        CAST.replace(",male", ",M").replace("Here,,", "Here,|,Unknown").encode("utf-8-sig"),
    ],
)
def test_files_as_people_save_them(add_text, data):
    book = add_text("Nothing.")
    import_cast(book, data, user="ada")
    assert members(book) == [
        ("Thomas Penhallow", ["Tom", "Tom Penhallow"], "male"),
        ("Zoë Penhallow", ["Mrs. Penhallow", "his mother"], "female"),
        ("Nobody Here", [], None),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CAST + "Ada,,robot", "Line 5: A gender"),
        (CAST + ",Ada,f", "Line 5: A character's name"),
        (CAST + "thomas penhallow,,f", "Line 5: An earlier row"),
        ("name,aliases,gender\n", "1 to 5000 rows"),
        ("who,what\nAda,f", "header row"),
    ],
)
def test_a_bad_file_stores_nothing(add_text, text, message):
    book = add_text("Nothing.")
    with pytest.raises(UserError, match=message):
        import_cast(book, text.encode(), user="ada")
    assert (book.labels.count(), book.entities.count(), User.objects.count()) == (0, 0, 0)


def test_a_corrected_list_takes_back_what_the_mistaken_one_did(book, annotator):
    mother, turn = who(book, "Mrs. Penhallow"), turn_saying(book, "before breakfast")
    label_speaker(book, turn.span, mother, user=annotator)
    import_cast(book, b"name,aliases,gender\nDr. Clara Voss,Mrs. Penhallow,f", user="ada")
    assert turn_saying(rerun(book), "before breakfast").speaker.name == "Dr. Clara Voss"
    import_cast(book, b"name,aliases,gender\nDr. Clara Voss,,f", user="ada")
    assert turn_saying(rerun(book), "before breakfast").speaker == mother
    assert turn_saying(book, "still Saturday").speaker == mother
    assert "Mrs. Penhallow" not in who(book, "Clara").aliases


def test_a_label_before_the_rerun_goes_to_the_member(book, annotator):
    import_cast(book, b"name,aliases,gender\nCaptain Rudge,Tom Penhallow,m", user="ada")
    label = label_speaker(book, book.turns.first().span, "Tom Penhallow", user=annotator)
    assert label.value == "Captain Rudge"


def test_a_list_overrules_neither_a_curators_name_nor_a_shared_description(book, curator):
    rename(who(book, "Tom"), "Young Tom", user=curator)
    import_cast(book, CAST.encode() + b"Captain Smith,the captain,m", user="ada")
    assert {"Young Tom", "Captain Rudge"} <= {one.name for one in Character.objects.all()}

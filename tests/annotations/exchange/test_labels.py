import io

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from analysis.errors import UserError
from annotations.exchange.labels import import_labels
from annotations.models import Entity, Label


def sheet(*rows):
    return "\n".join(["kind,start_char,end_char,value,character,book", *rows]).encode()


def at(book, words):
    start = book.text.index(words)
    return f"{start},{start + len(words)}"


def turn_of(book, words):
    return book.quotations.get(text__contains=words).turn


def test_part_of_one_stretch_labels_its_turn_for_a_new_annotator(book):
    result = import_labels(book, sheet(f"Speaker,{at(book, 'little burnt')},Renée"), user="ada")
    assert (result.added, result.new_characters) == (1, ["Renée"])
    turn = turn_of(book, "kindness to let me")
    assert (turn.speaker.name, turn.source) == ("Renée", "annotator")
    assert not User.objects.get(username="ada").has_usable_password()


def test_a_second_import_adds_nothing_even_if_rows_disagree(book, annotator):
    data = sheet(
        f"gender,{at(book, 'generous nature')},F",
        f"speaker,{at(book, 'little burnt')},Ann",
        f"speaker,{at(book, 'kindness to let me')},Bea",
        f"speaker,{at(book, 'generous nature')},bea",
        f"speaker,{at(book, 'herring fair')},Cy",
    )
    first = import_labels(book, data, user=annotator)
    assert (first.added, first.overruled, first.new_characters) == (4, [3], ["Bea", "Cy"])
    assert book.entities.get(name="Bea").gender == "female"
    stored = Label.objects.count()
    assert import_labels(book, data, user=annotator).added == 0
    assert Label.objects.count() == stored


def test_a_changed_row_supersedes_the_earlier_label(book, annotator):
    for name in ("Ann", "Bea", "Ann"):
        import_labels(book, sheet(f"speaker,{at(book, 'little burnt')},{name}"), user=annotator)
    assert [label.value for label in book.labels.standing()] == ["Ann"]
    assert book.labels.count() == 3


def test_whose_gender_a_row_gives(book, curator):
    named = Entity.objects.create(book=book, name="Named")
    aliased = Entity.objects.create(book=book, name="Aliased", aliases=["the children"])
    mention = book.mentions.filter(entity__name__contains="Voss").first()
    speaker = turn_of(book, "little burnt").speaker
    data = sheet(
        "gender,,,Woman,named",
        f"gender,{at(book, 'the children')},M",
        f"gender,{mention.start_char},{mention.end_char},other",
        f"gender,{at(book, 'little burnt')},unknown",
    )
    import_labels(book, data, user=curator)
    assert dict(book.entities.filter(gender_source="curator").values_list("pk", "gender")) == {
        named.pk: "female",
        aliased.pk: "male",
        mention.entity_id: "other",
        speaker.pk: "unknown",
    }


def test_bad_rows_are_all_reported_and_nothing_is_kept(book, add_text):
    other = add_text("Another text altogether.", title="Other")
    good = at(book, "little burnt")
    data = sheet(
        f"speaker,{good},Newcomer",
        f"mood,{good},sad",
        "speaker,9,3,Ann",
        "speaker,0,99999999999,Ann",
        f"speaker,{good},",
        f"gender,{good},purple",
        "gender,,,male,Nobody",
        f"gender,{at(book, 'herring fair')},male",
        f"speaker,{good},Ann,,{other.slug}",
    )
    with pytest.raises(UserError) as failure:
        import_labels(book, data, user="ada")
    assert [n for n in range(1, 12) if f"Line {n}:" in str(failure.value)] == list(range(3, 11))
    assert not Label.objects.exists()
    assert not Entity.objects.filter(name="Newcomer").exists()
    assert not User.objects.filter(username="ada").exists()


def test_a_book_must_be_analysed_first(add_text):
    with pytest.raises(UserError, match="not been analysed"):
        import_labels(add_text("“Hello,” said Ann.", title="New"), sheet(), user="ada")


@pytest.mark.parametrize("name", ["", "two words", "a" * 151, "nul\0"])
def test_a_name_that_no_user_can_have(book, name):
    with pytest.raises(UserError, match="user's name"):
        import_labels(book, sheet(), user=name)


def test_the_command_reports_and_refuses_a_reader(book, reader, tmp_path):
    path = tmp_path / "labels.csv"
    with pytest.raises(UserError, match="Cannot read"):
        call_command("import_labels", book.slug, path, user="ada")
    path.write_bytes(sheet(f"speaker,{at(book, 'little burnt')},Ann"))
    with pytest.raises(UserError, match="may not add labels"):
        call_command("import_labels", book.slug, path, user=reader.username)
    notes = io.StringIO()
    call_command("import_labels", book.slug, path, user="ada", stderr=notes)
    assert "Labels added: 1." in notes.getvalue()


def test_one_persons_file_keeps_its_author(book):
    row = f"speaker,{at(book, 'little burnt')},Ann,bea"
    import_labels(book, f"kind,start_char,end_char,value,username\n{row}".encode(), user="ada")
    assert (book.labels.get().user.username, book.edits.get().user.username) == ("bea", "ada")


def test_a_blind_row_is_no_repeat_of_a_public_label(book):
    row = f"kind,start_char,end_char,value,blind\nspeaker,{at(book, 'little burnt')},Ann,"
    added = [import_labels(book, f"{row}{blind}".encode(), user="ada").added for blind in (0, 1, 1)]
    assert (added, book.labels.public().count()) == ([1, 1, 0], 1)

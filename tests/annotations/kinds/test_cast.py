"""Each change to the cast shows at once, and holds through the rerun."""

import pytest
from django.core.exceptions import PermissionDenied

from analysis.errors import UserError
from annotations.kinds.alias import give_alias, split_off
from annotations.kinds.gender import label_gender
from annotations.kinds.merge import merge
from annotations.kinds.name import rename
from annotations.kinds.narrator import set_narrator
from annotations.kinds.speaker import label_speaker
from annotations.models import Character
from tests.books import make_user, rerun, turn_saying, who

FIRST_PERSON = "\n\n".join(
    [
        "I walked down to the mill, and I found Ada Grey at the gate.",
        '"You are late," said Ada.',
        '"The road was flooded," I said.',
        '"It always is," said Ada.',
        '"Then you should move," I replied.',
    ]
)


def cast(book):
    return dict(Character.objects.filter(book=book).values_list("pk", "name"))


def test_a_new_name_keeps_the_id_the_mentions_and_the_old_name_as_an_alias(book, annotator):
    tom = who(book, "Tom")
    mentions = tom.mentions.count()
    rename(tom, "  The  Boatman ", user=annotator)
    for _ in range(2):
        renamed = who(book, "The Boatman")
        assert (renamed.pk, renamed.name) == (tom.pk, "The Boatman")
        assert tom.name in renamed.aliases
        assert renamed.mentions.count() == mentions
        rerun(book)


def test_a_name_that_is_taken_is_refused(book, annotator):
    with pytest.raises(UserError, match="merge the two"):
        rename(who(book, "Tom"), "MRS PENHALLOW", user=annotator)
    assert not book.labels.exists()


def test_a_merge_moves_speech_and_mentions_and_the_old_name_follows(book, annotator):
    tom, father = who(book, "Tom"), who(book, "Mr. Penhallow")
    merge(tom, father, user=annotator)
    for _ in range(2):
        assert tom.pk not in cast(book)
        assert turn_saying(book, "taking the boat").speaker == father
        assert book.mentions.filter(text="Tom").first().entity == father
        assert not tom.turns.exists()
        assert who(book, tom.name) == father
        rerun(book)


def test_labels_on_two_merged_characters_agree(book, annotator, curator):
    tom, father, turn = who(book, "Tom"), who(book, "Mr. Penhallow"), book.turns.first()
    label_speaker(book, turn.span, tom, user=annotator)
    label_speaker(book, turn.span, father, user=make_user("second", "add_label"))
    assert book.turns.first().disputed
    merge(tom, father, user=curator)
    turn.refresh_from_db()
    assert (turn.speaker, turn.source, turn.disputed) == (father, "annotator", False)


def test_merges_chain_and_never_loop(book, annotator):
    first, second, third = (who(book, name) for name in ("Tom", "Mr. Penhallow", "Mrs. Penhallow"))
    merge(first, second, user=annotator)
    merge(second, third, user=annotator)
    assert who(book, "Tom") == third
    with pytest.raises(UserError, match="two different"):
        merge(third, first, user=annotator)


def test_a_split_alias_takes_its_mentions_at_the_rerun(book, annotator):
    whole = who(book, "Tom")
    alias = next(name for name in ("Tom", "Tom Penhallow") if name != whole.name)
    part = split_off(whole, alias, user=annotator)
    assert alias not in who(book, whole.name).aliases
    rerun(book)
    assert {mention.entity_id for mention in book.mentions.filter(text=alias)} == {part.pk}
    assert book.mentions.filter(text=whole.name).first().entity == whole


def test_a_description_given_as_an_alias_gives_its_speech(book, annotator):
    doctor = who(book, "Dr. Voss")
    give_alias(doctor, "his mother", user=annotator)
    rerun(book)
    assert turn_saying(book, "Be home before").speaker == doctor


def test_the_narrator_can_be_named_or_denied(analysed, annotator):
    book = analysed(FIRST_PERSON)
    assert turn_saying(book, "flooded").speaker.is_narrator
    label_speaker(book, turn_saying(book, "flooded").span, "Ned Hale", user=annotator)
    set_narrator(book, who(book, "Ned Hale"), user=annotator)
    rerun(book)
    assert turn_saying(book, "should move").speaker.name == "Ned Hale"
    assert sorted(cast(book).values()) == ["Ada Grey", "Ned Hale"]

    set_narrator(book, None, user=annotator)
    rerun(book)
    assert not book.entities.filter(is_narrator=True).exists()
    assert book.mentions.first().entity is None


def test_a_gender_label_changes_whom_a_pronoun_means(analysed, annotator):
    book = analysed('Vale and Orrin sat by the fire.\n\n"It is late," she said.\n\n"Yes," he said.')
    for woman, man in (("Vale", "Orrin"), ("Orrin", "Vale")):
        label_gender(who(book, woman), "female", user=annotator)
        label_gender(who(book, man), "male", user=annotator)
        assert [turn.speaker.name for turn in rerun(book).turns.all()] == [woman, man]


def test_a_rerun_renames_nobody(book, annotator):
    before = cast(book)
    for turn in book.turns.all()[:12:3]:
        label_speaker(book, turn.span, "The Tide", user=annotator)
    after = cast(rerun(book))
    assert all(before[pk] == name for pk, name in after.items() if pk in before)
    assert not {after[pk] for pk in after.keys() - before.keys()} & set(before.values())


def test_a_reader_may_change_nothing(book, reader):
    tom, father = who(book, "Tom"), who(book, "Mr. Penhallow")
    for action, arguments in [
        (rename, (tom, "X")),
        (merge, (tom, father)),
        (give_alias, (tom, "X")),
        (split_off, (tom, "Tom")),
        (set_narrator, (book, tom)),
    ]:
        with pytest.raises(PermissionDenied):
            action(*arguments, user=reader)

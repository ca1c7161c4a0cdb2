import pytest

from analysis.document.characters import KnownCharacter as Known
from tests.analysis.characters.stories import LATER, owners

TOM = Known(1, "Tom")


def story(tag):
    return "[Tom] walked.\n" + f'"Go," said [{tag}]. ' * 4


@pytest.mark.parametrize(
    ("tag", "others", "speakers", "is_toms"),
    [
        ("Mr. Hale", [], {}, False),
        ("Mr. Hale", [], {0: 1}, True),
        ("Mrs. Hale", [], {0: 1, 1: 1, 2: 1}, False),  # another gender
        ("the beadle", [], {0: 1}, False),
        ("the beadle", [], {0: 1, 1: 1}, True),
        ("the beadle", [Known(2, "Zed")], {0: 1, 1: 1, 2: 2}, False),  # the labels disagree
        ("Mr. Hale", [Known(2, "Zed", ("Mr. Hale",))], {0: 1, 1: 1}, False),  # somebody said so
        ("Mr. Hale", [Known(2, "Zed", found_as=("Mr. Hale",))], {0: 1}, False),
        ("Mr. Hale", [Known(2, "Zed", found_as=("Mr. Hale",))], {0: 1, 1: 1}, True),
    ],
)
def test_labels_give_a_tag_to_the_speaker(tag, others, speakers, is_toms):
    assert (dict(owners(story(tag), TOM, *others, speakers=speakers))[tag] == "Tom") == is_toms


@pytest.mark.parametrize("typed", ["Mr. Hael", "John Hale"])
def test_a_new_name_in_a_label_replaces_nobody(typed):
    found = owners(story("Mr. Hale"), Known(1, typed), speakers={0: 1, 1: 1, 2: 1})
    assert dict(found)["Mr. Hale"] == "Mr. Hale"


def test_a_name_brings_its_other_forms():
    assert dict(owners(story("Mr. Hale") + "[Hale] sat.", TOM, speakers={0: 1}))["Hale"] == "Tom"


def test_one_label_does_not_join_two_who_talk_with_each_other():
    talk = '"Go," said [Mr. Hale].\n"No," said [Tom].\n' * 4
    assert dict(owners(talk, TOM, speakers={0: 1}))["Mr. Hale"] == "Mr. Hale"


def test_a_description_that_is_mostly_used_elsewhere_stays_apart():
    elsewhere = story("the man") + LATER + "[the man] walked. " * 9
    assert dict(owners(elsewhere, TOM, speakers={0: 1, 1: 1}))["the man"] == "the man"

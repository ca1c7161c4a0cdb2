import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.characters.cast import find_cast
from analysis.document.characters import Constraints
from analysis.document.characters import KnownCharacter as Known
from analysis.document.mentions import PRONOUN
from analysis.document.names import fold
from analysis.mentions.usage import read_usage
from tests.analysis.characters.stories import LATER, cast_of, groups, owners, read

STORY = "[Ada Grey] came. [Ada] sat. [Miss Grey] rose. [Tom] left. [Mr. Hale] slept. {Bath} woke."
FIRST_PERSON = '"Come, [Ned]," said [Ada].\n"Yes," [I] said.\n' * 3
NAMELESS = '"Come," said [Ada].\n"Yes," [I] said.\n'


def test_a_name_pulls_in_its_cluster():
    assert [name for _, name in owners(STORY, Known(1, "Ada"))][:3] == ["Ada"] * 3


def test_a_merge():
    assert ["Mr. Hale", "Tom"] in groups(STORY, Known(1, "Tom", ("mr hale",)))


def test_a_split():
    found = groups(STORY, Known(1, "Ada", found_as=("Miss Grey",)), Known(2, "Miss Grey"))
    assert found[:2] == [["Ada", "Ada Grey"], ["Miss Grey"]]


def test_an_alias_owns_what_the_tagger_took_for_a_place():
    assert dict(owners(STORY, Known(1, "Tom", ("Bath",))))["Bath"] == "Tom"


def test_an_alias_may_be_a_description():
    assert owners("[The cook] slept.", Known(1, "Ada", ("the cook",))) == [("The cook", "Ada")]


def test_a_name_that_the_text_never_gives_in_full():
    assert dict(owners(STORY, Known(1, "Thomas Vane", in_cast=True)))["Tom"] == "Thomas Vane"


def test_a_shared_alias_is_settled_mention_by_mention():
    story = "[Ada] came. [Miss Grey] sat." + LATER + "[Cora] came. [Miss Grey] sat."
    sisters = Known(1, "Ada", ("Miss Grey",)), Known(2, "Cora", ("Miss Grey",))
    assert [name for _, name in owners(story, *sisters)] == ["Ada", "Ada", "Cora", "Cora"]


def test_a_label_sets_femaleness_and_leaves_the_models_gender():
    hale = cast_of(STORY, Known(1, "Mr. Hale", gender="female")).characters[0]
    assert (hale.gender, hale.femaleness) == ("male", 1.0)


@pytest.mark.parametrize(
    ("story", "known", "speakers", "narrator"),
    [
        (FIRST_PERSON, Known(7, "Ned", in_cast=True), {}, "Ned"),
        (NAMELESS, Known(7, "Narrator", in_cast=True), {}, "Narrator"),
        (NAMELESS, Known(7, "Ned", is_narrator=True), {}, "Ned"),
        (NAMELESS, Known(7, "Ned"), {1: 7}, "Ned"),
        (FIRST_PERSON, Known(7, "Zed", is_narrator=True), {}, "Zed"),
    ],
)
def test_the_narrator_is_the_right_known_character(story, known, speakers, narrator):
    characters = cast_of(story, known, speakers=speakers).characters
    assert [each.key for each in characters if each.is_narrator] == [7]
    assert dict(owners(story, known, speakers=speakers))["I"] == narrator


def test_a_declared_narrator_does_not_take_the_name_that_was_guessed():
    assert dict(owners(FIRST_PERSON, Known(7, "Zed", is_narrator=True)))["Ned"] == "Ned"


NAMES = [
    *("Ada", "Ada Grey", "Miss Grey", "Mr. Grey", "Grey", "Mrs. Grey", "Tom", "Thomas Grey"),
    *("Colonel Hale", "the Colonel", "the cook", "her mother", "the old man", "Narrator", "Ned"),
]
names = st.sampled_from(NAMES)
lines = st.builds(
    str.format,
    st.sampled_from(
        [
            "[{}] walked, and [she] saw [{}].",
            "[{}] walked, and [he] saw {{{}}}.",
            '"Come, [{}]," said [{}].',
            '"Go, [{}]," [I] said.',
        ]
    ),
    names,
    names,
)
stories = st.lists(lines, max_size=25).map("\n".join)
seeded = settings(derandomize=True, deadline=None, max_examples=100)


@st.composite
def known_characters(draw):
    chosen = draw(st.lists(st.sampled_from([*NAMES, "Zed", "?"]), unique=True, max_size=4))
    some = st.lists(names, max_size=3).map(tuple)
    narrator = draw(st.integers(0, 8))
    return [
        Known(key, name, draw(some), draw(some), None, key == narrator, in_cast=draw(st.booleans()))
        for key, name in enumerate(chosen)
    ]


@seeded
@given(stories, known_characters())
def test_constraints_are_hard(story, known):
    characters = cast_of(story, *known).characters
    keyed = [(each.key, each.name) for each in characters if each.key is not None]
    assert keyed == [(each.key, each.name) for each in known]
    assert len({fold(each.name) for each in characters}) == len(characters)
    narrators = [each.key for each in characters if each.is_narrator]
    assert len(narrators) <= 1
    assert all(each.key in narrators for each in known if each.is_narrator)
    for text, owner in owners(story, *known):
        typed = [each.name for each in known if text in (each.name, *each.aliases)]
        found = [each.name for each in known if text in each.found_as]
        assert owner in (typed or found or [owner])


@seeded
@given(stories.filter(lambda story: "Narrator" not in story), st.randoms(use_true_random=False))
def test_labelling_what_was_found_changes_nothing(story, random):
    pinned = [
        Known(key, each.name, found_as=each.found_as, found_narrating=each.is_narrator)
        for key, each in enumerate(cast_of(story).characters)
        if random.random() < 0.6
    ]
    assert owners(story, *pinned) == owners(story)


def test_a_book_that_is_said_to_have_no_narrator():
    known = (Known(1, "Ned", found_as=("Ned",), found_narrating=True),)
    evidence, turns = read(FIRST_PERSON)
    cast = find_cast(read_usage(evidence, turns), Constraints(known, {1: 1}, has_no_narrator=True))
    assert not any(each.is_narrator for each in cast.characters)
    assert set(cast.owners[evidence.mentions.forms == PRONOUN]) == {-1}


def test_a_pinned_description_takes_no_name():
    story = '"Go," said [Ada\'s mother].\n[Ada] came.'
    mother = Known(1, "Ada's mother", found_as=("Ada's mother",))
    assert owners(story, mother) == owners(story)


def test_a_short_name_that_the_cast_leaves_out():
    story = '[Mr. Grey] came. "Go," said [Tom].'
    member = Known(1, "Tom Grey", ("Mr. Grey",), in_cast=True)
    assert groups(story, member) == [["Mr. Grey", "Tom"]]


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

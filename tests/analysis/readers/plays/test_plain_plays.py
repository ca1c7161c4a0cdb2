import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.readers.decoding import decode
from analysis.readers.plain_text import read_plain_text
from analysis.readers.plays.plain import read_play


def read(text, **options):
    return read_play(read_plain_text(text, fallback_title="Play"), **options)


def said(play):
    return [
        (speech.speaker, " ".join(" ".join(play.text[a:b] for a, b in speech.stretches).split()))
        for speech in play.script.speeches
    ]


CAST = {"Marian": "Mar", "Tobias": "Tob", "First Clown": "1 Clo", "Mrs. Gale": "Mrs. Gale"}
LAYOUTS = {
    "capitals above": "{upper}.\n{words}\n\n",
    "no full stop": "{upper}\n{words}\n\n",
    "apart": "{upper}.\n\n{words}\n\n",
    "run in": "{upper}. {words}\n\n",
    "indented, no empty lines": "  {upper}. {words}\n",
    "colon": "{upper}: {words}\n\n",
    "typed": "{name}: {words}\n",
    "plain": "{name}.  {words}\n\n",
    "plain above": "{name}.\n{words}\n\n",
    "abbreviated": "{short}. {words}\n\n",
    "folio": "   {short}. {words}\n\n",
    "abbreviated, no empty lines": "  {short}. {words}\n",
    "italic": "_{short}._ {words}\n\n",
    "italic, stop outside": "  _{name}_. {words}\n\n",
}
LINES = [
    "The tide is out, and so are we.",
    "Who left the gate ajar?",
    "Tobias, come away!",
    "I said so\n    and I say it still.",
    "Enter the house at your peril, sir!",
    "No. It was not I.",
]


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(data=st.data())
def test_a_generated_play_gives_back_its_speeches(layout, data):
    text = "DRAMATIS PERSONAE\n\nMarian, a widow.\nTobias, her son.\nMrs. Gale.\nTwo Clowns.\n\n"
    speeches = []
    for act in ("I", "II"):
        text += f"\nACT {act}.\n\nSCENE I. A quay.\n\nEnter Marian and Tobias.\n\n"
        for name in data.draw(st.permutations([*CAST, *CAST])):
            words = data.draw(st.sampled_from(LINES))
            aside = data.draw(st.sampled_from(["{}", "[Aside.] {}", "{} [_Sits down._]"]))
            names = {"name": name, "upper": name.upper(), "short": CAST[name]}
            text += LAYOUTS[layout].format(words=aside.format(words), **names)
            speeches.append((name, " ".join(words.split())))
        text += "\n          Exeunt.\n\n"

    play = read(text)

    assert said(play) == speeches
    assert [(s.title, s.part, s.place) for s in play.sections] == [
        ("Act 1, Scene 1", "Act 1", "A quay"),
        ("Act 2, Scene 1", "Act 2", "A quay"),
    ]
    assert text[play.body.start :].startswith("ACT I.")


@pytest.mark.parametrize(
    "text",
    [
        "Ann: Is it late?\nBen: It is. (yawns)\nAnn: Go home.",
        "The Wait\n\nANN. Is it late?\n\nBEN (yawning). It is.\n\nANN. Go home.\n\nTHE END\n",
        "ANN\nIs it late?\n\nBEN\n(yawning)\nIt is.\n\nANN\nGo home.\n\nCURTAIN\n",
        "ANN.\n\nIs it late?\n\nBEN, bâillant.\n\nIt is.\n\nANN.\n\nGo home.\n",
        (
            "Characters\n\nANN: a nurse\nBEN: a porter\n\n"
            "ANN: Is it late?\n\nBEN: It is.\n\nANN: Go home."
        ),
        "**Ann:** Is it late?\n\n**Ben:** It is.   [Exit.\n\n**Ann:** Go home.",
        "ANN. Is it late?\n\nBEN. It is.\n\nBen winds the clock.\n\nANN. Go home.\n\n",
    ],
)
def test_a_few_typed_speeches_are_a_play(text):
    assert said(read(text)) == [("Ann", "Is it late?"), ("Ben", "It is."), ("Ann", "Go home.")]


OLD_EDITION = """Contents

ACT I
Scene I. A road.
ACT II

Persons Represented.

CORDELIA.
CORNWALL.

THE PROLOGUE

Enter Chorus.

Good people, hear us out,
And if we fail to please
Forgive us at the door.

ACT I. SCENE I. A road near
the sea.

  Corn. Stay (I beg you) here.
  Cor. I will not.                          Exit
  Corn. She is gone.

Thunder. Enter a Servant.

    What news?
  Serv. None.

<<THIS ELECTRONIC VERSION IS COPYRIGHT
BY A LIBRARY. ALL RIGHTS RESERVED.>>

THE SECOND ACT

  Cor. I am back.

Cornwall kneels.

  Corn. So I see. Exeunt.

EPILOGUE

  Cor. Good night.

THE END
"""


def test_only_what_is_spoken_is_in_the_speeches():
    play = read(OLD_EDITION)

    assert said(play) == [
        ("Chorus", "Good people, hear us out, And if we fail to please Forgive us at the door."),
        ("Cornwall", "Stay (I beg you) here."),
        ("Cordelia", "I will not."),
        ("Cornwall", "She is gone. What news?"),
        ("Servant", "None."),
        ("Cordelia", "I am back."),
        ("Cornwall", "So I see."),
        ("Cordelia", "Good night."),
    ]
    assert [(s.title, s.part, s.place) for s in play.sections] == [
        ("Prologue", "", ""),
        ("Act 1, Scene 1", "Act 1", "A road near the sea"),
        ("Act 2", "Act 2", ""),
        ("Epilogue", "", ""),
    ]
    body = play.text[play.body.start : play.body.end]
    assert body.startswith("THE PROLOGUE")
    assert body.endswith("Good night.")
    assert {role.name: role.aliases for role in play.script.roles}["Cornwall"] == ("Corn",)


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("Actus Secundus. Scoena Prima.", "Act 2, Scene 1"),
        ("ACTE PREMIER\n\nSCÈNE II", "Acte 1, Scène 2"),
        ("Act Three: Scene 4", "Act 3, Scene 4"),
        ("Zweiter Aufzug", "Aufzug 2"),
        ("## Scene 1", "Scene 1"),
    ],
)
def test_headings(heading, title):
    play = read(f"{heading}\n\nANN. One.\n\nBEN. Two.\n\nANN Three.\n\nANN. Four.")
    assert [section.title for section in play.sections] == [title]
    assert len(play.script.speeches) == 4


@pytest.mark.parametrize(
    "text",
    [
        "",
        'Ann came in.\n\n"Is it late?" she said.\n\nBen. That was his name.',
        "Monday. Rain.\n\nTuesday. More rain.\n\nMonday. Sun.\n\nTuesday. Rain again.",
        "CHAPTER I.\nIt began.\n\nCHAPTER II.\nIt went on.\n\nCHAPTER III.\nIt ended.",
        "INT. WARD - NIGHT\n\nANN\nIs it late?\n\nBEN\nIt is.\n\nANN\nGo home.",
    ],
)
def test_other_texts_are_not_plays(text):
    assert read(text) is None


def test_forcing_needs_one_speech():
    assert read("ANN. Alone at last.") is None
    assert said(read("ANN. Alone at last.", forced=True)) == [("Ann", "Alone at last.")]
    assert read("It was a dark night, and nobody spoke.", forced=True) is None


@pytest.mark.parametrize(
    "name",
    [
        "novels/4300_ulysses.txt",
        "novels/805_this_side_of_paradise.txt",
        "formats/gutenberg/lady-susan_946.txt",
        "formats/screenplay/Meet-John-Doe.txt",
    ],
)
def test_books_with_some_dialogue_set_as_drama_are_not_plays(shared, name):
    assert read(decode((shared / "data" / name).read_bytes())) is None


def test_a_real_play_with_acts_and_no_scenes(shared):
    path = shared / "data/formats/gutenberg/importance-of-being-earnest_844.txt"
    play = read(decode(path.read_bytes()))

    assert [section.title for section in play.sections] == ["Act 1", "Act 2", "Act 3"]
    assert play.sections[1].place == "Garden at the Manor House"
    assert len(play.script.roles) == 9
    assert said(play)[3] == ("Lane", "Yes, sir.")


def test_a_name_is_no_cue_where_a_direction_wraps():
    play = read("ANN. One. [She turns to\nBEN. He nods.]\nBEN. Two.\nANN. BEN.\nThree.\nANN. Four.")
    assert said(play) == [
        ("Ann", "One."),
        ("Ben", "Two."),
        ("Ann and Ben", "Three."),
        ("Ann", "Four."),
    ]

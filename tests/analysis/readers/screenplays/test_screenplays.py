from textwrap import wrap
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.document.spans import Span
from analysis.readers.decoding import decode, parse_xml
from analysis.readers.document import Document, FormatError
from analysis.readers.plain_text import read_plain_text
from analysis.readers.screenplays.final_draft import read_final_draft
from analysis.readers.screenplays.fountain import read_fountain
from analysis.readers.screenplays.lines import cast, heading_in, place_of
from analysis.readers.screenplays.plain import read_screenplay


def fountain(text):
    return read_fountain(text, fallback_title="Untitled")


def final_draft(text):
    return read_final_draft(parse_xml(text.encode()), fallback_title="Untitled")


def typed(text, **options):
    return read_screenplay(read_plain_text(text, fallback_title="Untitled"), **options)


def speeches(document):
    return [
        (
            speech.speaker,
            " ".join(" ".join(document.text[a:b] for a, b in speech.stretches).split()),
        )
        for speech in document.script.speeches
    ]


@pytest.mark.parametrize(
    ("cues", "name"),
    [
        (["ADA", "ADA (V.O.) (cont'd)", "ADA'S VOICE", "ADA O.S.", "VOICE OF ADA"], "Ada"),
        (["J. P.", "J.P.", "J. P.'S VOICE"], "J. P."),
        (["JAMES' VOICE", "JAMES CONT'D"], "James"),
        (["MRS. O'HARA'S MAID"], "Mrs. O'Hara's Maid"),
        (["McGREW", "MCGREW"], "McGrew"),
        (["2ND COP"], "2nd Cop"),
        (["VOICE (O.S.)"], "Voice"),
    ],
)
def test_cues_fold_into_one_role(cues, name):
    assert [role.name for role in cast(cues)[0]] == [name]


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("12A   INT. MILL - LOFT - NIGHT (1944)     12A", "MILL - LOFT"),
        ("INT./EXT. CAR -- MOMENTS LATER", "CAR"),
        ("EXT ST. MARY'S DAY", "ST. MARY'S"),
        ("INT. NIGHT CLUB, EARLY MORNING", "NIGHT CLUB"),
        ("I/E. ROOM 101", "ROOM 101"),
    ],
)
def test_places(line, place):
    assert place_of(heading_in(line)) == place


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("@de Vere\nYes.\n\nBO ^\n(low)\nNo.", [("de Vere", "Yes."), ("Bo", "No.")]),
        ("!BANG\nA door.\n\n> THE END <\nOr is it?", []),
        ("ADA\nOne [[check]] two /* cut\n\nBO\nGone. */ three.", [("Ada", "One two three.")]),
        ("ADA\nOne.\n  \nTwo.\n\nShe goes.", [("Ada", "One. Two.")]),
        ("**ADA**\n~La la\n~Lo\n= She sings.", [("Ada", "La la Lo")]),
        ("23\nNo cue.\n\nADA\n(nods)", []),
    ],
)
def test_fountain_speeches(text, said):
    assert speeches(fountain(text)) == said


def test_fountain_title_page_and_scenes():
    document = fountain(
        "Title:\n\t_**The Mill**_\nAuthor: A. Writer\n\n# Act One\n\n.LOFT #1#\n\n...and on.\n\n"
        "## Chase\n\next. yard - day #2A#\n"
    )
    assert (document.title, document.author) == ("The Mill", "A. Writer")
    assert document.text[document.body.start :].lstrip().startswith("# Act One")
    assert [(s.part, s.place) for s in document.sections] == [
        ("Act One", "LOFT"),
        ("Act One", "yard"),
    ]


def test_files_without_a_script_are_refused():
    with pytest.raises(FormatError, match="no script"):
        fountain("Title: The Mill\n")
    with pytest.raises(FormatError, match="no script"):
        final_draft("<FinalDraft><Content/></FinalDraft>")


def test_unindented_script_with_a_blank_line_after_each_cue():
    document = typed(
        "THE MILL\n\nWritten by A. Writer\n\nCut to: Int. old\nmill. Full shot: Of ADA.\n\n"
        "ADA\n\n(low)\n\nWe are\n\n- 2 -\n\nlate.\n\n(louder)\n\nRun!\n\n(exits)\n\n"
        "Med. shot: A sign says:\n\nKEEP OUT\n\nThey run.\n\nBO\n\n42.\n"
    )
    assert speeches(document) == [("Ada", "We are late. Run!"), ("Bo", "42.")]
    assert (document.title, document.author) == ("THE MILL", "A. Writer")
    assert [section.place for section in document.sections] == ["old mill"]


def test_a_play_is_a_screenplay_only_if_forced():
    play = "ACT I\n\nADA\nWe are late.\n\nBO\nRun!\n"
    assert typed(play) is None
    assert speeches(typed(play, forced=True)) == [("Ada", "We are late."), ("Bo", "Run!")]
    assert typed("Nobody speaks here.", forced=True) is None


WORDS = st.lists(st.sampled_from("we're late, Ada. No! café R&D -- why?".split()), max_size=14)
SAYING = WORDS.map(lambda words: " ".join(["Well", *words, "then."]))
TURN = st.tuples(
    st.sampled_from(["Ada", "Mrs. Bo", "Cop #2", "Zoë"]),
    st.sampled_from(["", " (V.O.)", "'S VOICE"]),
    st.lists(SAYING, min_size=1, max_size=2),
)
SCENES = st.lists(st.lists(TURN, min_size=1, max_size=3), min_size=1, max_size=3)


def paragraphs(scenes):
    for scene in scenes:
        yield "Scene Heading", "INT. MILL - DAY"
        for name, extension, sayings in scene:
            yield "Character", name.upper() + extension
            for index, saying in enumerate(sayings):
                if index:
                    yield "Parenthetical", "(turning slowly towards the open door)"
                yield "Dialogue", saying
            yield "Action", "The wheel turns."
        yield "Transition", "CUT TO:"


def typeset(scenes, unit, blank, page_length):
    steps = {"Dialogue": 2, "Parenthetical": 3, "Character": 4, "Transition": 9}
    rows, cue, spoken = ["THE MILL", "by A. Writer"], "", 0
    for style, words in paragraphs(scenes):
        cue = words if style == "Character" else cue
        rows += [""] * (blank and style not in ("Dialogue", "Parenthetical"))
        if style == "Scene Heading":
            rows.append(f"7   {words}      7")
            continue
        for index, row in enumerate(wrap(words, 30)):
            spoken += style == "Dialogue"
            if style == "Dialogue" and index and spoken % page_length == 0:
                rows += [unit * 4 + "(MORE)", "", f"\fThe Mill      {spoken}.", "7  CONTINUED: (2)"]
                rows.append(f"{unit * 4}{cue} (CONT'D)")
            rows.append(unit * steps.get(style, 0) + row + "    *" * (spoken % 3 == 0))
    return "\n".join(rows)


@settings(max_examples=40)
@given(SCENES, st.sampled_from(["\t", "  ", "     "]), st.booleans(), st.integers(1, 4))
def test_a_script_gives_back_its_speeches_in_every_format(scenes, unit, blank, page_length):
    marked_up = "".join(
        ("\n" if style in ("Dialogue", "Parenthetical") else "\n\n") + words
        for style, words in paragraphs(scenes)
    )
    content = "".join(
        f'<Paragraph Type="{style}"><Text>{escape(words)}</Text></Paragraph>'
        for style, words in paragraphs(scenes)
    )
    from_xml = final_draft(f"<FinalDraft><Content>{content}</Content></FinalDraft>")
    said = [(name, " ".join(sayings)) for scene in scenes for name, _, sayings in scene]
    for document in (
        fountain(marked_up),
        typed(marked_up),
        from_xml,
        typed(from_xml.text),
        typed(typeset(scenes, unit, blank, page_length)),
    ):
        assert speeches(document) == said
        assert [section.place for section in document.sections] == ["MILL"] * len(scenes)


@pytest.fixture
def sample(shared):
    return lambda name: decode((shared / "data/formats/screenplay" / name).read_bytes())


def test_two_copies_of_a_script_agree(sample):
    source = sample("Brick-and-Steel.fountain")
    expected = speeches(final_draft(sample("Brick-and-Steel.fdx")))
    assert len(expected) == 20
    for document in (fountain(source), typed(source)):
        unmarked = [(n, s.replace("*", "").replace("_", "")) for n, s in speeches(document)]
        assert unmarked == expected


def test_final_draft_dual_dialogue_and_title_page(sample):
    assert speeches(final_draft(sample("dual-dialogue.fdx"))) == [
        ("Girl", "Hey!"),
        ("Guy", "Hello!"),
    ]
    document = final_draft(sample("rsdoiel-sample-06.fdx"))
    assert (document.title, document.author) == ("SAMPLE 06", "Jane Doe")
    assert "Written by" in document.text[: document.body.start]


@pytest.mark.parametrize("folder", ["novels", "shakespeare", "formats/gutenberg"])
def test_novels_and_plays_are_not_screenplays(shared, folder):
    paths = list((shared / "data" / folder).rglob("*.txt"))
    assert paths
    for path in paths:
        text = path.read_text(encoding="utf-8", errors="replace")
        assert read_screenplay(Document(text, Span(0, len(text)), (), "", "", "", ())) is None, path


def test_indented_script_with_a_header_a_shout_and_two_columns():
    document = typed("""
     INT. MILL - DAY

     The wheel turns.

                         ADA
               I said
               GET OUT
                         (MORE)

     Blue draft
                                                  2.
                         ADA (CONT'D)
               twice.

     THE WHEEL

     It stops.

               ADA                    BO
          Run!                   Stay!

                         BO
               Well.
""")
    assert speeches(document) == [
        ("Ada", "I said GET OUT twice."),
        ("Ada and Bo", "Run! Stay!"),
        ("Bo", "Well."),
    ]

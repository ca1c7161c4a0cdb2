import pytest

from analysis.readers.decoding import parse_xml
from analysis.readers.document import FormatError
from analysis.readers.plain_text import read_plain_text
from analysis.readers.plays.plain import read_play
from analysis.readers.plays.tei import read_tei_play

PLAY = """<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><particDesc><listPerson>
  <person xml:id="a" sex="FEMALE"><persName>Anna</persName></person>
  <person xml:id="b" sex="MALE"><persName>Bote</persName></person>
  <person xml:id="c" sex="UNKNOWN"><persName>Bote</persName></person>
  <personGrp xml:id="v"><name>Volk_1</name></personGrp>
</listPerson></particDesc></teiHeader>
<text><front><castList><castItem>Anna</castItem></castList></front><body>
<div type="prologue"><sp who="#v"><speaker>DAS VOLK.</speaker><p>Hört!</p></sp></div>
<div type="act"><head>Erster Akt</head>
  <div type="scene"><head>Erste Szene. Ein Hof.</head><stage>Nacht.</stage>
    <sp who="#a"><speaker>ANNA</speaker><stage>(leise)</stage>
      <lg><l>Wer <stage>horcht</stage> da?<note>Anm.</note></l>
      <l>Sp<hi>rich</hi> <choice><sic>dcoh</sic><corr>doch</corr></choice>!</l></lg></sp>
    <sp who="#b"><speaker>BOTE.</speaker><p>Ich.</p></sp>
    <sp who="#c"><speaker>BOTE.</speaker><p>Und ich.</p></sp>
    <sp who="#a"><speaker>ANNA</speaker><stage>schweigt</stage></sp>
  </div>
  <div type="scene"><head>Zweite Szene. Anna, Bote.</head>
    <sp who="#a #b"><speaker>BEIDE.</speaker><p>Fort!</p></sp>
    <sp><speaker>STIMME.</speaker><p>Halt!</p></sp>
  </div></div>
<div type="act"><sp who="#a"><speaker>ANNA.</speaker><p>Allein.</p></sp></div>
</body><back><div><p>Nachwort</p></div></back></text></TEI>"""


def read(data):
    return read_tei_play(parse_xml(data), read_plain_text("", fallback_title="Stück"))


def said(play):
    return [(s.speaker, [play.text[a:b] for a, b in s.stretches]) for s in play.script.speeches]


@pytest.mark.parametrize("xml", [PLAY, PLAY.replace(' xmlns="http://www.tei-c.org/ns/1.0"', "")])
def test_speeches_roles_and_scenes(xml):
    play = read(xml.encode())

    assert said(play) == [
        ("Das Volk", ["Hört!"]),
        ("Anna", ["Wer", "da?\nSprich doch!"]),
        ("Bote", ["Ich."]),
        ("Bote (2)", ["Und ich."]),
        ("Anna and Bote", ["Fort!"]),
        ("Stimme", ["Halt!"]),
        ("Anna", ["Allein."]),
    ]
    assert {r.name: r.gender for r in play.script.roles if r.gender} == {
        "Anna": "female",
        "Bote": "male",
    }
    assert [(s.title, s.part, s.place) for s in play.sections] == [
        ("Prologue", "", ""),
        ("Erster Akt, Erste Szene", "Erster Akt", "Ein Hof"),
        ("Erster Akt, Zweite Szene", "Erster Akt", ""),
        ("Act 2", "Act 2", ""),
    ]
    body = play.text[play.body.start : play.body.end]
    assert body.startswith("PROLOGUE")
    assert body.endswith("Allein.")


def test_a_play_without_speeches_is_refused():
    with pytest.raises(FormatError, match="no speeches"):
        read(b"<TEI><text><body><sp><stage>Silence.</stage></sp></body></text></TEI>")


@pytest.mark.parametrize("name", ["hamlet", "moliere-avare"])
def test_the_text_reads_again_as_the_same_play(shared, name):
    play = read((shared / f"data/formats/tei/{name}.xml").read_bytes())
    again = read_play(read_plain_text(play.text, fallback_title=""))

    assert len({section.part for section in play.sections}) == 5
    assert len(again.sections) == len(play.sections)
    assert len(again.script.speeches) == pytest.approx(len(play.script.speeches), abs=2)

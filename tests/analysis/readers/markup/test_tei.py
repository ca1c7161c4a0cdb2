import pytest

from analysis.readers.document import Author, ReadError
from analysis.readers.files import read_book
from tests.analysis.readers.samples import PROSE, body, tei, titles


def read(text, **options):
    return read_book("book.xml", tei(text, **options))


def test_divisions_are_chapters_and_the_front_and_notes_are_outside():
    document = read(
        '<front><div type="titlepage"><p>The Ferry</p></div></front><body>'
        f'<div type="chapter"><head>I</head><head>Fog</head>'
        f"<p>{PROSE}<note>A note.</note></p></div>"
        '<div type="chapter"><p>It <hi>rai</hi><pb n="2"/>ned '
        "<choice><sic>al</sic><corr>all</corr></choice> day.</p></div></body>"
    )
    assert titles(document) == ["I. Fog", "Chapter 2"]
    assert body(document) == f"I\n\nFog\n\n{PROSE}\n\nIt rained all day."
    assert document.text == f"The Ferry\n\n{body(document)}\n\nA note."


def test_an_eltec_header():
    header = (
        "<fileDesc><titleStmt><title>The Ferry : ELTeC edition</title>"
        "<author>Other, Ann (1850-1910)</author></titleStmt>"
        '<publicationStmt><date when="2020"/></publicationStmt><sourceDesc>'
        '<bibl type="printSource"><date>1925</date></bibl>'
        '<bibl type="firstEdition"><date>1888</date></bibl></sourceDesc></fileDesc>'
        '<profileDesc><langUsage><language ident="fra"/></langUsage>'
        '<textDesc><authorGender key="F"/><timeSlot key="T3"/></textDesc></profileDesc>'
    )
    document = read("<body><p>Il pleut.</p></body>", header=header)
    assert (document.title, document.language, document.metadata.year) == ("The Ferry", "fr", 1888)
    assert document.metadata.authors == (Author("Ann Other", 1850, "female"),)
    assert document.metadata.extra == {"timeSlot": "T3"}


def test_a_novel_that_quotes_a_scene_is_prose():
    scene = "<sp><speaker>Ada</speaker><l>Hush.</l></sp>"
    assert read(f"<body><p>{PROSE}</p>{scene}</body>").form == "prose"


def test_a_files_own_entities_are_expanded():
    doctype = '<!DOCTYPE TEI [<!ENTITY boat "ferry">]>'
    assert read("<body><p>The &boat;.</p></body>", doctype=doctype).text == "The ferry."


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE TEI [<!ENTITY boat SYSTEM "{words}">]>',
        '<!DOCTYPE TEI SYSTEM "{definitions}">',
        '<!DOCTYPE TEI [<!ENTITY % more SYSTEM "{definitions}"> %more;]>',
    ],
)
def test_outside_entities_are_never_loaded(tmp_path, doctype):
    words, definitions = tmp_path / "words.txt", tmp_path / "more.dtd"
    words.write_text("ferry")
    definitions.write_text('<!ENTITY boat "ferry">')
    doctype = doctype.format(words=words.as_uri(), definitions=definitions.as_uri())
    with pytest.raises(ReadError, match="XML is broken"):
        read("<body><p>The &boat;.</p></body>", doctype=doctype)


def test_entities_that_multiply_are_refused():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    with pytest.raises(ReadError, match="XML is broken"):
        read("<body><p>&e7;</p></body>", doctype=f'<!DOCTYPE TEI [<!ENTITY e0 "word">{levels}]>')

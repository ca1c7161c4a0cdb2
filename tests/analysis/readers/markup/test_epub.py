from datetime import date

import pytest

from analysis.readers.document import Author, ReadError
from analysis.readers.files import read_book
from tests.analysis.readers.samples import PROSE, body, epub, page, titles

PAGES = {"z": f"<p>First. {PROSE}</p>", "a": f'<p>Still. {PROSE}</p><p id="two">Last. {PROSE}</p>'}
NCX = (
    "<ncx><navMap>"
    '<navPoint><navLabel><text>Fog</text></navLabel><content src="z.xhtml"/></navPoint>'
    '<navPoint><navLabel><text>Rain</text></navLabel><content src="a.xhtml#two"/></navPoint>'
    "</navMap></ncx>"
)
NAV = page(
    '<nav epub:type="toc"><ol><li><a href="z.xhtml">Fog</a></li>'
    '<li><a href="a.xhtml#two">Rain</a></li></ol></nav>'
)


def read(pages=PAGES, **options):
    return read_book("book.epub", epub(pages, **options))


def encryption(part, algorithm):
    return {
        "META-INF/encryption.xml": (
            f'<encryption><EncryptedData><EncryptionMethod Algorithm="{algorithm}"/>'
            f'<CipherData><CipherReference URI="{part}"/></CipherData></EncryptedData></encryption>'
        )
    }


@pytest.mark.parametrize("navigation", [NCX, NAV], ids=["EPUB 2", "EPUB 3"])
def test_the_spine_gives_the_order_and_the_navigation_the_chapters(navigation):
    document = read(navigation=navigation)
    assert body(document) == f"First. {PROSE}\n\nStill. {PROSE}\n\nLast. {PROSE}"
    assert titles(document) == ["Fog", "Rain"]
    assert document.sections[1].span.start == document.text.index("Last.")


@pytest.mark.parametrize(
    ("name", "content", "guide"),
    [
        ("p1", '<section epub:type="imprint"><p>It was set in type.</p></section>', ""),
        ("colophon", "<p>It was set in type.</p>", ""),
        ("p1", "<p>It was set in type.</p>", '<reference type="copyright-page" href="p1.xhtml"/>'),
    ],
)
def test_imprint_and_colophon_are_outside_the_body(name, content, guide):
    for pages in ({name: content} | PAGES, PAGES | {name: content}):
        document = read(pages, guide=guide)
        assert body(document) == body(read())
        assert "set in type" in document.text


@pytest.mark.parametrize(
    "doctype", ["", '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "x.dtd">']
)
def test_named_entities_of_html_are_read(doctype):
    files = {"book/z.xhtml": doctype + page("<p>A caf&eacute; &mdash; shut.</p>")}
    assert read({"z": ""}, files=files).text == "A café — shut."


def test_metadata_keeps_authors_from_translators_and_release_from_publication():
    document = read(
        metadata=(
            "<dc:title>The Ferry</dc:title><dc:language>en-GB</dc:language>"
            "<dc:creator>Other, Ann, 1850-1910</dc:creator>"
            '<dc:creator opf:role="trl">Some Translator</dc:creator>'
            '<dc:creator id="i">Some Artist</dc:creator>'
            '<meta refines="#i" property="role">ill</meta>'
            "<dc:identifier>http://www.gutenberg.org/12</dc:identifier>"
            "<dc:date>2008-06-27</dc:date><dc:subject>Rivers</dc:subject>"
        )
    )
    metadata = document.metadata
    assert (document.title, document.author, document.language) == ("The Ferry", "Ann Other", "en")
    assert (metadata.authors, metadata.subjects) == ((Author("Ann Other", 1850),), ("Rivers",))
    assert (metadata.year, metadata.released, metadata.gutenberg_id) == (
        None,
        date(2008, 6, 27),
        12,
    )


def test_encrypted_text_is_refused_but_an_obfuscated_font_is_not():
    with pytest.raises(ReadError, match=r"^book\.epub: .*encrypted \(DRM\)"):
        read(files=encryption("book/z.xhtml", "http://www.w3.org/2001/04/xmlenc#aes128-cbc"))
    assert read(files=encryption("font.otf", "http://www.idpf.org/2008/embedding")) == read()


@pytest.mark.parametrize(
    ("container", "cause"),
    [
        ("<container>", "XML is broken"),
        ("<container/>", "where its contents are"),
        ('<container><rootfile full-path="gone.opf"/></container>', "lacks its part gone.opf"),
    ],
)
def test_damage_is_named(container, cause):
    with pytest.raises(ReadError, match=cause):
        read(files={"META-INF/container.xml": container})

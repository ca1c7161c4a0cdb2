"""Small books in several formats, made on the spot."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

PROSE = "The ferry crossed the river, and nobody on it said a word."


def body(document):
    return document.text[document.body.start : document.body.end]


def titles(document):
    return [section.title for section in document.sections]


def skipped(document):
    """Each skip's reason and words."""
    return [(why, " ".join(document.text[slice(*span)].split())) for span, why in document.skipped]


def prose(chance, *, sentences):
    """Sentences of nonsense, which differ from each other as a story's do."""
    words = "ferry crossed river under grey morning while nobody spoke about coming home".split()
    drawn = (chance.choices(words, k=chance.randint(6, 14)) for _ in range(sentences))
    return " ".join(f"The {' '.join(sentence)}." for sentence in drawn)


def zipped(members, compression=ZIP_DEFLATED):
    data = BytesIO()
    with ZipFile(data, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def page(content, head=""):
    return (
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        f"<head>{head}</head><body>{content}</body></html>"
    )


def epub(pages, *, metadata="", navigation=None, guide="", files=None):
    """The spine has the order of `pages`; the zip file and the manifest have the opposite."""
    items = [f'<item id="{name}" href="{name}.xhtml"/>' for name in reversed(pages)]
    parts = {f"book/{name}.xhtml": page(pages[name]) for name in reversed(pages)}
    if navigation:
        kind = (
            'media-type="application/x-dtbncx+xml"' if "<ncx" in navigation else 'properties="nav"'
        )
        items.append(f'<item id="way" href="way.xml" {kind}/>')
        parts["book/way.xml"] = navigation
    spine = "".join(f'<itemref idref="{name}"/>' for name in pages)
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:opf="http://www.idpf.org/2007/opf" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>{metadata}</metadata>'
        f"<manifest>{''.join(items)}</manifest><spine>{spine}</spine><guide>{guide}</guide></package>"
    )
    wrapping = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
        "book/all.opf": package,
    }
    return zipped(wrapping | parts | (files or {}))


def tei(text, header="", doctype=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>{doctype}<TEI xmlns="http://www.tei-c.org/ns/1.0">'
        f"<teiHeader>{header}</teiHeader><text>{text}</text></TEI>"
    ).encode()


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def docx(paragraphs, files=None):
    """Each paragraph is a style's id and its runs."""
    content = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>' for style, runs in paragraphs
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{namespace}"><w:body>{content}</w:body></w:document>'
    return zipped(
        {"[Content_Types].xml": "<Types/>", "word/document.xml": document} | (files or {})
    )

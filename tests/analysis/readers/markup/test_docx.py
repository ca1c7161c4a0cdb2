from analysis.readers.files import read_book
from tests.analysis.readers.samples import PROSE, body, docx, run, titles


def test_styles_give_the_title_and_chapters_in_any_language():
    styles = '<styles><style styleId="Titre1"><name val="heading 1"/></style></styles>'
    paragraphs = [("Title", "The Ferry"), ("TOC1", "Fog 1"), ("TOC1", "Rain 2")]
    paragraphs += [("Titre1", "Fog"), ("", PROSE), ("Titre1", "Rain"), ("", PROSE)]
    data = docx([(style, run(text)) for style, text in paragraphs], {"word/styles.xml": styles})
    document = read_book("book.docx", data)
    assert (document.title, titles(document)) == ("The Ferry", ["Fog", "Rain"])
    assert body(document) == f"Fog\n\n{PROSE}\n\nRain\n\n{PROSE}"


def test_runs_are_joined_with_tracked_changes_accepted():
    runs = (
        f"{run('It rai')}<w:del>{run('sed')}</w:del><w:ins>{run('ned')}</w:ins>"
        f"<w:r><w:br/></w:r>{run('all')}<w:r><w:tab/></w:r>{run('day.')}"
    )
    assert read_book("book.docx", docx([("", runs)])).text == "It rained\nall day."


def test_whoever_typed_an_untitled_file_is_not_its_author():
    def author(title):
        core = f"<core><title>{title}</title><creator>Ann Other</creator></core>"
        return read_book("a.docx", docx([("", run(PROSE))], {"docProps/core.xml": core})).author

    assert (author(""), author("The Ferry")) == ("", "Ann Other")

import io
from datetime import date

import pytest
from django.core.management import call_command
from openpyxl import Workbook

from analysis.errors import UserError
from annotations.actions.metadata import add_description, find_books, forget_edits, import_metadata
from annotations.actions.undo import undo
from annotations.kinds.author_gender import label_author_gender
from annotations.metadata.descriptions import suggest_author_gender
from annotations.metadata.files import read_metadata_file
from annotations.models import Book, Collection, Description
from annotations.sheets.reader import read_sheet
from narrdb.tables.registry import TABLES
from narrdb.tables.rows import select


def load(data, **chosen):
    source = read_metadata_file(data.encode() if isinstance(data, str) else data, chosen)
    matches = find_books(source.entries())
    import_metadata(matches, source.origin)
    return matches


def members(name):
    return sorted(book.slug for book in Collection.objects.get(name=name).books.all())


def test_edit_over_sheet_over_catalogue_over_file(add_text, shared):
    book = add_text("Down.", title="Alice", file_name="pg11.txt")
    catalogue = (shared / "data/formats/gutenberg/pg_catalog_slice.csv").read_bytes()
    sheet = "slug,author,year,genre,Shelf\nalice,Lewis Carroll,1865,fantasy,A\n"
    load(sheet)
    add_description(book, Description.Origin.EDIT, {"year": 1866, "genre": ""})
    for data in (catalogue, sheet, "slug,Copy\nalice,2\n", catalogue):
        load(data)
    book.refresh_from_db()
    assert (book.title, book.author) == ("Alice's Adventures in Wonderland", "Lewis Carroll")
    assert (book.year, book.released, book.author_birth_year) == (1866, date(2008, 6, 27), 1832)
    assert (book.genre, book.extra["shelf"], book.extra["copy"]) == ("", "A", "2")
    assert (book.author_gender, book.author_gender_source) == ("unknown", "")
    forget_edits(book)
    assert (book.year, book.genre) == (1865, "fantasy")


def test_the_real_sheets(add_text, shared):
    add_text("One.", file_name="514_little_women.txt", slug="women")
    add_text("Deux.", file_name="Verne_VoyagesHatteras-rd0086.txt", slug="verne")
    assert len(load((shared / "data/novels.csv").read_bytes()).pairs) == 1
    load((shared / "data/french-novels/metadata.csv").read_bytes(), genre="subgenre")
    women, verne = (Book.objects.get(slug=slug) for slug in ("women", "verne"))
    assert (women.author, women.year, women.gutenberg_id) == ("Louisa May Alcott", 1868, 514)
    assert (verne.genre, verne.extra["genre"]) == ("adventure", "novel")
    assert (verne.author_gender, verne.author_gender_source) == ("male", "metadata")


def test_what_matches_nothing_or_too_much_is_reported(add_text):
    for number, title in enumerate(["Poems", "Poems", "Emmas Way", "Kim"]):
        add_text(f"Text {number}.", title=title)
    load("slug,author\nkim,Rudyard Kipling\n")
    matches = load("title,author\nPOEMS,\nemma’s way,\nLost,\nKim,Somebody Else\n")
    assert [book.slug for _, book in matches.pairs] == ["emmas-way"]
    assert [note.partition(": ")[2] for note in matches.notes(name_rows=True)] == [
        "line 4 (Lost), line 5 (Kim).",
        "line 2 (POEMS).",
        "kim, poems, poems-2.",
    ]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("title,year,sex\nA Test,1900,f\nB,soon,f\nC,1,blue\n", "Line 3: The year.*Line 4: A gend"),
        ("a,b\n1,2\n", "No column says which book"),
        ("title,year\n", "no rows"),
        ("", "empty"),
        ("title,Title\na,b\n", "two columns"),
        (b"PK\x03\x04 cut off", "damaged"),
    ],
)
def test_a_bad_sheet_stores_nothing(add_text, sheet, cause):
    add_text("Once.")
    with pytest.raises(UserError, match=cause):
        load(sheet)
    assert Book.objects.get().year is None


def test_a_workbook_with_notes_and_several_authors(add_text):
    book = add_text("Once.", file_name="once.txt")
    workbook = Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet()
    for row in (
        ["My corpus"],
        [],
        ["File name", "Who", "Born", "Year", "Released"],
        ["texts\\ONCE.TXT", "Lamb, Mary; Lamb, Charles", "1764; 1775", 1807.0, date(1996, 7, 1)],
    ):
        sheet.append(row)
    workbook.save(data := io.BytesIO())
    load(data.getvalue(), author="who")
    book.refresh_from_db()
    assert (book.year, book.released, book.author_gender) == (1807, date(1996, 7, 1), "unknown")
    assert [
        (a["name"], a["birth_year"], a["gender"]) for a in select(TABLES["authors"]).stream()
    ] == [
        ("Mary Lamb", 1764, "unknown"),
        ("Charles Lamb", 1775, "unknown"),
    ]
    assert [(row.line, row["year"]) for row in read_sheet(data.getvalue(), ["year"])] == [
        (4, "1807")
    ]


def test_filters_keep_up(add_text, curator):
    call_command("collection", "Fiction", preset="fiction")
    call_command("collection", "Women", gender="female", year_to=1899)
    call_command("collection", "Prose", form="prose")
    one, _ = add_text("One.", title="One"), add_text("Two.", title="Two")
    load(
        "title,author,year,subjects,bookshelves\n"
        'One,"Eliot, George",1871,Towns -- Fiction,\nTwo,Mary Smith,1900,Cookery,Food\n'
    )
    call_command("collection", "Eliot", "--author=eliot")
    call_command("collection", "Food", "--where=Bookshelves=food")
    assert list(map(members, ("Fiction", "Women", "Prose", "Eliot", "Food"))) == [
        *(["one"], [], ["one", "two"], ["one"], ["two"])
    ]
    label = label_author_gender(one, "female", user=curator)
    assert members("Women") == ["one"]
    assert next(iter(select(TABLES["authors"]).stream()))["gender_source"] == "curator"
    undo(label.edit, user=curator)
    load("title,subjects,bookshelves\nOne,Towns,\nTwo,,Poetry\n")
    assert list(map(members, ("Women", "Fiction", "Food"))) == [[], ["two"], []]


def test_a_name_only_suggests_a_gender(add_text):
    book = add_text("One.", title="One")
    call_command("collection", "Men", "--gender=male")
    load("title,author\nOne,George Eliot\n")
    book.refresh_from_db()
    assert (book.author_gender, suggest_author_gender(book)) == ("unknown", "male")
    assert (members("Men"), book.authorships.get().gender) == ([], "unknown")

    load("title,author,gender\nOne,George Eliot,female\n")
    book.refresh_from_db()
    assert (book.author_gender, suggest_author_gender(book)) == ("female", "")


def test_hand_and_filter_never_overwrite_each_other(add_text):
    add_text("One.", title="One")
    call_command("collection", "Mine", "--add", "one")
    call_command("collection", "Plays", form="play")
    with pytest.raises(UserError, match="chosen by hand"):
        call_command("collection", "Mine", form="play")
    with pytest.raises(UserError, match="A filter chooses"):
        add_text("Two.", collection="Plays")
    assert (members("Mine"), Book.objects.count()) == (["one"], 1)

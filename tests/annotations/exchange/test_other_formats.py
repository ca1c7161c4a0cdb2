import csv
import io
import json

import pytest
from django.core.management import call_command

from analysis.booknlp import part_of_speech
from analysis.corpora.pdnc import read_folder
from analysis.errors import UserError
from annotations.exchange.pdnc import import_pdnc
from annotations.kinds.gender import label_gender
from annotations.kinds.narrator import set_narrator
from annotations.kinds.speaker import label_speaker
from annotations.models import Book
from tests.books import who

TEXT = '"Go," said Ada, "go." The sign said "Keep out."\n\n"No," they cried. Oh, thought Bo.\n'
CAST = "Main Name,Aliases,Gender,Category\nAda Quill,{'Ada'},F,major\n_group,['_group'],X,minor\n"
QUOTATIONS = """quoteByteSpans,speaker,addressees,quoteType,referringExpression
"[[1, 4], [17, 20]]",Ada,[],Explicit,said Ada
"[[50, 53]]",_group,[],,nan
"[[67, 70]]",Bo,[],,nan
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "TheGate"
    folder.mkdir()
    (folder / "novel_text.txt").write_text(TEXT)
    (folder / "character_info.csv").write_text(CAST)
    (folder / "quotation_info.csv").write_text(QUOTATIONS)
    return folder


def test_a_pdnc_novel_has_just_its_own_quotations(db, folder):
    for _ in range(2):
        call_command("import_pdnc", folder.parent, stdout=io.StringIO())
    book = Book.objects.get(title="The Gate")
    said = book.quotations.values_list("text", "turn__position", "turn__speaker__name")
    assert list(said) == [
        ("Go,", 0, "Ada Quill"),
        ("go.", 0, "Ada Quill"),
        ("No,", 1, None),
        ("Oh,", 2, "Bo"),
    ]
    assert (book.status, who(book, "Ada").gender) == ("ready", "female")
    edit = book.edits.get()
    assert "Vishnubhotla, Hammond and Hirst" in edit.summary
    assert {label.user.username for label in edit.labels.all()} == {
        "Project-Dialogism-Novel-Corpus"
    }


def test_pdncs_indexes_give_the_authors_gender_and_the_years(db, folder):
    import_pdnc(read_folder(folder))
    (folder.parent / "PDNC-Novel-Index.csv").write_text(
        "Novel Title,Author Code,Year of First Publication,Folder Name\n"
        "The Gate,ELIO,1861.0,TheGate"
    )
    (folder.parent / "PDNC-Author-Index.csv").write_text(
        "Author Code,Surname(s),Given Name(s),Sex,Date of Birth (YYYY-MM-DD)\n"
        "ELIO,Eliot,George,F,1819-11-22"
    )
    import_pdnc(read_folder(folder))
    facts = Book.objects.values_list("author", "author_gender", "author_birth_year", "year")
    assert facts.get() == ("George Eliot", "female", 1819, 1861)

    (folder.parent / "PDNC-Author-Index.csv").write_text("Author Code, Surname(s)\nELIO, Eliot")
    with pytest.raises(UserError, match="lacks the column 'Given Name"):
        read_folder(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("67, 70", "67, 7000", "do not fit"),
        ("67, 70", "2, 9", "overlap"),
        ("[[67, 70]]", "[[67", "not as PDNC writes"),
        ("speaker", "who", "lacks the column 'speaker'"),
        (",Bo,", ",,", "name must be"),
    ],
)
def test_a_damaged_pdnc_novel_stores_nothing(db, folder, old, new, message):
    (folder / "quotation_info.csv").write_text(QUOTATIONS.replace(old, new))
    with pytest.raises(UserError, match=message):
        call_command("import_pdnc", folder)
    assert not Book.objects.exists()


def test_booknlps_files_hold_the_values_in_force(book, curator, tmp_path):
    first, second, third = book.turns.all()[:3]
    tom, mother = who(book, "Tom"), who(book, "Mrs. Penhallow")
    for turn, speaker in ((first, tom), (second, "_not_speech"), (third, "_group")):
        label_speaker(book, turn.span, speaker, user=curator)
    label_gender(tom, "other", user=curator)
    set_narrator(book, mother, user=curator)
    call_command("export_booknlp", book.slug, output=tmp_path / "out")

    def table(extension):
        lines = (tmp_path / "out" / f"{book.slug}.{extension}").read_text("utf-8").splitlines()
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))

    def words(start, end):
        return " ".join(token["word"] for token in tokens[int(start) : int(end) + 1])

    tokens, quotes, entities = table("tokens"), table("quotes"), table("entities")
    for number, token in enumerate(tokens):
        assert book.text[int(token["byte_onset"]) : int(token["byte_offset"])] == token["word"]
        assert int(token["token_ID_within_document"]) == number
        assert tokens[int(token["syntactic_head_ID"])]["sentence_ID"] == token["sentence_ID"]
    assert all(words(row["start_token"], row["end_token"]) == row["text"] for row in entities)
    assert all(words(row["quote_start"], row["quote_end"]) == row["quote"] for row in quotes)
    assert len(quotes) == book.quotations.count() - second.quotations.count()
    quote = quotes[0]
    assert (quote["char_id"], quote["quote"][0] in '“"') == (str(tom.pk), True)
    assert words(quote["mention_start"], quote["mention_end"]) == quote["mention_phrase"]
    assert quotes[first.quotations.count()]["char_id"] == "None"

    people = json.loads((tmp_path / "out" / f"{book.slug}.book").read_text())["characters"]
    by_id = {one["id"]: one for one in people}
    assert by_id[0]["name"] == mother.name
    his = by_id[tom.pk]
    assert (his["g"]["argmax"], his["g"]["max"]) == ("they/them/their", 1)
    assert his["count"] == sum(row["COREF"] == str(tom.pk) for row in entities)
    assert his["count"] == sum(one["c"] for group in his["mentions"].values() for one in group)
    assert {tokens[one["i"]]["word"] == one["w"] for one in his["agent"]} == {True}


@pytest.mark.parametrize(
    ("tag", "relation", "lemma", "expected"),
    [
        ("VBD", "ROOT", "be", "AUX"),
        ("VBD", "aux", "have", "AUX"),
        ("VBD", "ROOT", "have", "VERB"),
        ("IN", "mark", "if", "SCONJ"),
        ("DT", "nsubj", "that", "PRON"),
        ("RB", "neg", "not", "PART"),
        ("XX", "dep", "%", "X"),
    ],
)
def test_the_coarse_part_of_speech(tag, relation, lemma, expected):
    assert part_of_speech(tag, relation, lemma) == expected

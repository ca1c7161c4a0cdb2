"""Skipped spans, from the reader's and the curators' to every table."""

from dataclasses import replace

import pytest
from django.core.exceptions import PermissionDenied

from analysis import frames, pipeline
from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.readers.document import Document, Skip
from annotations.actions.books import add_book
from annotations.actions.undo import undo
from annotations.exchange.booknlp import export_booknlp
from annotations.kinds.quotation import add_quotation
from annotations.kinds.skip import label_skip
from annotations.kinds.speaker import label_speaker
from annotations.models import BookText
from narrdb.emotion.scoring import ScoredBook
from tests.books import rerun
from tests.forms import fields_of

HEAD, NOTE = "14 THE HARBOUR LIGHT.", '[Zachary cried, "Wretched gloom!"]'
TEXT = f"""Margaret Ashby came down to the quay, where Jonathan was coiling a rope.

"Is it a firkin[2] or a barrel?" asked Mar-
garet.

"A barrel," replied Jona\xadthan; "but I would not trust the wind that

{HEAD}

comes off the point

{NOTE}

at this season."
"""


def at(words):
    return Span(TEXT.index(words), TEXT.index(words) + len(words))


FOUND = (Skip(at("[2]"), "note"), Skip(at(HEAD), "running_head"))
DOCUMENT = Document(TEXT, Span(0, len(TEXT)), (), "Quay", "", "en", (), skipped=FOUND)


def skipped(book):
    return [(TEXT[slice(*row.span)], row.reason, row.source) for row in book.skips.all()]


def test_no_stage_reads_a_skipped_span(db):
    document = replace(DOCUMENT, skipped=(*FOUND, Skip(at(NOTE), "note")))
    book = rerun(add_book(document).book)

    rows = list(book.quotations.values_list("text", "turn__position", "turn__speaker__name"))
    assert rows == [
        ("Is it a firkin or a barrel?", 0, "Margaret Ashby"),
        ("A barrel,", 1, "Jonathan"),
        ("but I would not trust the wind that", 1, "Jonathan"),
        ("comes off the point", 1, "Jonathan"),
        ("at this season.", 1, "Jonathan"),
    ]
    story = book.chunks.get().text
    assert "asked Margaret." in story
    assert story.endswith('the wind that comes off the point at this season."')
    assert book.words == len(story.split())
    assert {"Margaret", "Jonathan"} < set(book.mentions.values_list("text", flat=True))
    tokens = export_booknlp(book)["quay.tokens"].decode().lower().split()
    for read in (tokens, ScoredBook(book).tokens.vocabulary):
        assert {"margaret", "jonathan"} < set(read)
        assert not {"harbour", "zachary", "gloom", "garet"} & set(read)
    in_a_notebook = frames.data_frames(document, pipeline.run(document))["quotations"]
    assert list(in_a_notebook[["text", "turn", "speaker"]].itertuples(index=False)) == rows


def test_a_label_inside_a_skipped_span_waits_until_it_is_read_again(db, curator, client):
    book = rerun(add_book(DOCUMENT).book)
    add_quotation(book, at("coiling a rope"), user=curator)
    label_speaker(book, at("coiling a rope"), "Bea", user=curator)
    label_speaker(book, at("comes off the point"), "Ada", user=curator)
    label_speaker(book, at("firkin"), "Cy", user=curator)

    def labelled():
        turns = rerun(book).turns.filter(is_labelled=True)
        return list(turns.values_list("speaker__name", flat=True))

    caption = label_skip(book, Span(0, at("rope.").end), "caption", user=curator)
    label_skip(book, at("but I would"), "other", user=curator)
    assert book.status == "queued"
    assert labelled() == ["Cy", "Ada"]
    assert book.quotations.filter(text="not trust the wind that", turn__speaker__name="Ada")
    assert "Ashby" not in book.chunks.get().text
    client.force_login(curator)
    rows = client.get("/api/v1/labels/").json()["results"]
    assert [row["kind"] for row in rows if not row["in_body"]] == ["quotation", "speaker"]

    undo(caption.edit, user=curator)
    assert labelled() == ["Bea", "Cy", "Ada"]
    assert "Ashby" in book.chunks.get().text


def test_later_labels_decide_and_outlast_loading_the_file_again(db, curator, annotator):
    book = add_book(DOCUMENT).book
    words = book.words
    label_skip(book, at(" THE HARBOUR"), "story", user=curator)
    label_skip(book, at(NOTE), "Note", user=curator)
    label_skip(book, at("gloom"), "other", user=curator)
    expected = [
        ("14", "running_head", "model"),
        ("LIGHT.", "running_head", "model"),
        ('[Zachary cried, "Wretched', "note", "curator"),
        ("gloom", "other", "curator"),
        ('!"]', "note", "curator"),
    ]
    assert (skipped(book)[1:], book.words) == (expected, words + 2 - 4)

    assert not add_book(replace(DOCUMENT, skipped=FOUND[1:])).is_new
    assert skipped(book) == expected
    for span, value, cause in [
        (book.body, "other", "nothing of the body"),
        (at("\n\n"), "other", "only white space"),
        (at("quay"), "dull", "one of running_head"),
    ]:
        with pytest.raises(UserError, match=cause):
            label_skip(book, span, value, user=curator)
    with pytest.raises(UserError, match="is skipped"):
        add_quotation(book, at("Wretched"), user=curator)
    with pytest.raises(PermissionDenied):
        label_skip(book, at("quay"), "other", user=annotator)
    assert skipped(book) == expected


def test_a_book_from_an_earlier_release_is_read_for_skipped_spans(db):
    book = add_book(
        replace(
            DOCUMENT, text=TEXT.replace(NOTE, "[Illustration: A quay]".ljust(len(NOTE))), skipped=()
        )
    ).book
    BookText.objects.update(detected_skips=None)

    assert "Illustration" not in rerun(book).chunks.get().text
    assert book.skips.filter(reason="caption", source="model").count() == 1


def test_the_admin_adds_and_removes_one(db, curator, client):
    book, (start, end) = add_book(DOCUMENT).book, at(NOTE)
    client.force_login(curator)
    address = "/admin/annotations/skip/"
    assert client.get(f"{address}add/").status_code == 200
    client.post(
        f"{address}add/", {"book": book.pk, "start_char": start, "end_char": end, "why": "note"}
    )
    head = f"{address}{book.skips.get(reason='running_head').pk}/change/"
    listed = client.post(head, fields_of(client.get(head), "why") | {"why": "story"}, follow=True)

    assert skipped(book) == [("[2]", "note", "model"), (NOTE, "note", "curator")]
    assert "Zachary cried" in listed.text

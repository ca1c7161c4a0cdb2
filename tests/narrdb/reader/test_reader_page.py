import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.actions.team import assign
from annotations.kinds.mention import label_mention
from annotations.kinds.speaker import label_speaker
from narrdb.reader import paging
from tests.books import make_user, turn_saying

NAME = "<b>Ada</b>"
SHOWN = "&lt;b&gt;Ada&lt;/b&gt;"


def address(book, route=""):
    return f"/books/{book.slug}/read/{route}"


def place(book, words):
    return {"start": (start := book.text.index(words)), "end": start + len(words)}


def test_links_open_the_right_chapter_and_mark_the_passage(client, book, reader):
    client.force_login(reader)
    first, second = list(book.sections.all())[:2]
    assert client.get(address(book)).context["opened"].span == first.span
    at = second.start_char + 30
    response = client.get(address(book), {"at": at, "to": book.length + 9})
    assert response.context["opened"].span == second.span
    assert response.context["target"].span.end > at >= response.context["target"].span.start
    assert "<mark>" in response.text
    assert "goes on overleaf" in response.text
    assert client.get(address(book), {"at": 0}).context["opened"].page.title == "Front matter"
    for lost in (book.length, "-1", "x", "9" * 30):
        assert "points to no place" in client.get(address(book), {"at": lost, "page": 99}).text


@pytest.mark.parametrize("unit", ["😀 Some words,\r\nwrapped.\r\n\r\n", "words ", "x"])
def test_a_book_without_chapters_is_cut_into_pages_that_join_up(add_text, unit):
    text = unit * (150_000 // len(unit))
    book = add_text(text)
    pages = paging.pages_of(book, [])
    opened = [paging.open_page(book, page) for page in pages]
    assert "".join(one.text for one in opened) == text
    assert len(opened) == 3
    for one in opened:
        assert one.text.startswith(unit)
        assert len(one.text) <= paging.LONGEST + paging.REACH
        assert paging.open_at(book, pages, one.span.start) == one
        assert paging.open_at(book, pages, one.span.end - 1) == one


def test_queries_do_not_grow_with_the_chapter_and_never_load_the_whole_text(
    client, book, analysed, annotator
):
    client.force_login(annotator)
    small = analysed("“Row,” said Mr. Pell.\n")
    for turn in book.turns.all()[:8]:
        label_speaker(book, turn.span, f"Voice {turn.position}", user=annotator)
    counts = []
    for one in (small, book):
        with CaptureQueriesContext(connection) as queries:
            assert 'class="mention' in client.get(address(one), {"mentions": 1}).text
        (reading,) = (query["sql"] for query in queries if "booktext" in query["sql"])
        assert reading.startswith("SELECT SUBSTRING")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_standings_are_in_words_and_blind_labels_stay_with_their_author(
    client, book, annotator, curator
):
    other, blind = make_user("other", "add_label"), make_user("blind", "add_label")
    crumbs = turn_saying(book, "crumbs").span
    label_speaker(book, crumbs, "One", user=annotator)
    label_speaker(book, crumbs, "Two", user=other)
    label_speaker(book, turn_saying(book, "generous").span, "_group", user=curator)
    mention = book.mentions.filter(type="PER").first()
    label_mention(book, mention.span, entity="Elsewhere", user=curator)
    assign(book, [blind], user=curator, is_blind=True)
    client.force_login(blind)
    burnt, london = place(book, "little burnt"), place(book, "London")
    assert SHOWN in client.post(address(book, "speaker/"), burnt | {"add": NAME}).text
    client.post(address(book, "mention/"), london | {"add": "<b>Ada</b>ville", "type": "GPE"})

    def seen():
        asked = {"": {"mentions": 1}, "turn-editor/": burnt, "mention-editor/": london}
        responses = [client.get(address(book, route), query) for route, query in asked.items()]
        assert [response.status_code for response in responses] == [200] * 3
        return [response.text for response in responses]

    own = seen()
    assert all(SHOWN in html and NAME not in html for html in own)
    assert "Your blind label" in own[0]
    assert "ville · town or country · your blind label" in own[0]
    for others in ("Disputed", "A group", "Confirmed", "Elsewhere"):
        assert others not in own[0]

    client.force_login(annotator)
    public = seen()
    assert not any(SHOWN in html for html in public)
    for words in ("Guess", "Disputed", "You said One", "A group", "Confirmed", "Elsewhere"):
        assert words in public[0]
    hidden = book.entities.get(name=NAME).pk
    assert client.post(address(book, "speaker/"), burnt | {"entity": hidden}).status_code == 400
    assert client.post(address(book, f"undo/{book.edits.first().pk}/")).status_code == 404


def test_refusals(client, book, reader, annotator, curator):
    crumbs = place(book, "crumbs")
    edit = label_speaker(book, book.turns.first().span, "One", user=curator).edit
    undoing = f"undo/{edit.pk}/"
    assert client.get(address(book)).status_code == 302
    client.force_login(reader)
    assert "Change or confirm" not in client.get(address(book)).text
    for route in ("speaker/", "mention/", "add/", "move/", "remove/", "split/", undoing):
        assert client.post(address(book, route), crumbs).status_code == 403
    for route in ("turn-editor/", "mention-editor/"):
        assert client.get(address(book, route), crumbs).status_code == 403

    client.force_login(annotator)
    assert client.post(address(book, undoing)).status_code == 403
    assert client.get(address(book, "remove/"), crumbs).status_code == 405
    for route, fields, message in [
        ("add/", {"start": "x", "end": 400}, "whole numbers"),
        ("move/", crumbs, "whole numbers"),
        ("speaker/", crumbs | {"name": " "}, "name must be"),
        ("speaker/", place(book, "Flags") | {"add": "One"}, "no quotation"),
        ("mention/", place(book, "London") | {"type": "X"}, "A type is"),
    ]:
        response = client.post(address(book, route), fields)
        assert (response.status_code, message in response.text) == (400, True), route
    assert list(book.edits.all()) == [edit]

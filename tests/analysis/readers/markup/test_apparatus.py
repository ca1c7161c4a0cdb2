"""What is not the story in ebooks, manuscripts and web pages, and speech that markup states."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.readers.files import read_book
from analysis.readers.markup.paragraphs import BOLD, Paragraphs
from annotations.actions.books import add_book
from tests.analysis.readers.samples import PROSE, body, epub, page, tei, titles, zipped
from tests.books import rerun

CHAPTER = f"<p>{PROSE}</p>" * 8
TWO = {f"c{n}": f"<h2>Chapter {n}</h2>{CHAPTER}" for n in (1, 2)}


def html(content, title="A Site"):
    return read_book("page.html", page(content, f"<title>{title}</title>").encode())


def skipped(document):
    return [(reason, document.text[slice(*span)]) for span, reason in document.skipped]


def speeches(document):
    return [
        (speech.speaker, [document.text[start:end] for start, end in speech.stretches])
        for speech in document.script.speeches
    ]


def test_a_publishers_pages_need_no_navigation():
    front = {"a": "<p>First published 2019. All rights reserved.</p>", "b": "<p>For Ann.</p>"}
    praise = {"p": "<h1>Praise for Low Water</h1><p>“A marvel,” said one.</p>"}
    back = {"y": "<p>ABOUT THE AUTHOR</p><p>She has dogs.</p>", "z": "<p>Visit our shop.</p>"}
    document = read_book("a.epub", epub(front | praise | TWO | back))
    assert titles(document) == ["Chapter 1", "Chapter 2"]
    assert body(document).startswith("Chapter 1")
    assert body(document).endswith(PROSE)


@pytest.mark.parametrize("title", ["Dedication", "Notes", "Credits"])
def test_a_chapter_in_mid_book_keeps_its_text_whatever_its_title(title):
    names = ("Sand", title, "Chapel")
    document = html("".join(f"<h2>{name}</h2>{CHAPTER}" for name in names))
    assert (titles(document), skipped(document)) == (list(names), [])


def test_notes_after_a_chapter_are_skipped_with_their_marks():
    document = html(
        f'<h2>Chapter 1</h2><p>A firkin<a href="#n1">[1]</a> stood there.</p>{CHAPTER}'
        f'<p id="n1"><a href="#r1">[1]</a> A small cask.</p>{TWO["c2"]}'
    )
    assert skipped(document) == [("note", "[1]"), ("note", "[1] A small cask.")]


def test_paragraphs_that_link_to_themselves_are_the_story():
    numbered = (f'<p id="p{n}"><sup><a href="#p{n}">{n}</a></sup> {PROSE}</p>' for n in (1, 2, 3))
    assert skipped(html("".join(numbered))) == [("note", "1"), ("note", "2"), ("note", "3")]


def test_a_story_is_told_from_the_site_that_it_was_saved_from():
    document = html(
        '<div><a href="/">Fan Tales</a> Log in</div><div id="profile_top"><b>Low Water</b> '
        'By: <a href="/u/12/salt">salt</a> <div>Rated: K - Words: 900</div></div>'
        f'<div id="storytext">{CHAPTER}</div><div>Post a review</div>',
        title="Low Water Chapter 1: Sand, a sea fanfic | Fan Tales",
    )
    assert (document.title, document.author) == ("Low Water", "salt")
    assert set(body(document).split("\n\n")) == {PROSE}


def test_chapters_keep_the_headings_that_stand_outside_their_elements():
    chapters = (
        f'<div class="chapter"><h3><a href="/c">Chapter {n}</a>: Tide</h3><div class="notes">'
        '<h3>Notes:</h3><blockquote class="userstuff"><p>Sorry!</p></blockquote></div>'
        f'<div class="userstuff"><h3 class="landmark">Chapter Text</h3>{CHAPTER}</div></div>'
        for n in (1, 2)
    )
    document = html(f"<h1>Archive</h1><h2>Low Water</h2>{''.join(chapters)}", "Low Water - salt")
    assert titles(document) == ["Chapter 1: Tide", "Chapter 2: Tide"]
    assert "".join(text for _, text in skipped(document)).count("Sorry!") == 2


def test_a_blog_post_loses_its_menus_and_comments():
    document = html(
        f"<div>Home About</div><article><h1>Low Water</h1>{CHAPTER}"
        '<div class="sharedaddy">Share this</div></article><div>Leave a reply</div>',
        title="Low Water | Ada's Blog",
    )
    assert document.title == "Low Water"
    assert set(body(document).split("\n\n")) == {"Low Water", PROSE}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('<p align="center"><b>{}</b></p>', ["Sand", "Tide", "Chapel"]),
        ('<p style="font-weight: bold">{}</p>', ["Sand", "Tide", "Chapel"]),
        ("<p>A sign said <b>{}</b></p>", []),
    ],
)
def test_titles_that_are_only_bold_or_centred(line, expected):
    text = "".join(line.format(name) + CHAPTER for name in ("Sand", "Tide", "Chapel"))
    assert titles(html(text)) == expected


def test_centred_signatures_late_in_a_story_are_no_titles():
    assert titles(html(CHAPTER * 3 + f"<center>Yours, Ann</center>{CHAPTER}" * 3)) == []


def test_a_manuscripts_first_page_gives_its_title_and_author():
    lines = ["Ada Penn", "Approx. 80,000 words", "Low Water", "by", "A. L. Penn", PROSE * 5]
    content = "".join(f"<p><r><t>{line}</t></r></p>" for line in lines)
    document = read_book("a.docx", zipped({"word/document.xml": f"<document>{content}</document>"}))
    assert (document.title, document.author, body(document)) == (
        "Low Water",
        "A. L. Penn",
        PROSE * 5,
    )


def test_a_play_in_a_plain_table_keeps_its_directions_out_of_its_speeches():
    rows = "<tr><td>IVY.</td><td><p>Pass it. (She points.)</p><p>Now.</p></td></tr>"
    rows += "<tr><td>BO (aside).</td><td>Here it is, and welcome.</td></tr>"
    document = html(f"<table>{rows * 2}</table>")
    expected = [("Ivy", ["Pass it.", "Now."]), ("Bo", ["Here it is, and welcome."])]
    assert (document.form, speeches(document)) == ("play", expected * 2)


def test_a_table_in_a_novel_is_no_play():
    rows = "<tr><td>Evil</td><td>I am alone.</td></tr><tr><td>Good</td><td>I am alive.</td></tr>"
    assert html(f"{CHAPTER}<table>{rows * 2}</table>").form == "prose"


def test_said_gives_the_speech_and_the_model_any_speaker_that_it_leaves_out(db):
    data = tei(
        '<body><p><said who="#ann">“Come in,</said> she said, <said who="#ann">and sit.”</said></p>'
        '<p><said>I will,</said> said Tom. <said aloud="false">Must I?</said></p></body>'
    )
    book = rerun(add_book(read_book("a.xml", data, form="prose")).book)
    assert list(book.quotations.values_list("text", "turn__speaker__name", "turn__source")) == [
        ("Come in,", "Ann", "script"),
        ("and sit.", "Ann", "script"),
        ("I will,", "Tom", "model"),
    ]


def test_said_is_ignored_where_it_marks_only_some_of_the_speech():
    data = tei('<body><p><said who="#ann">Come.</said></p><p>“No.”</p><p>“Yes.”</p></body>')
    assert read_book("a.xml", data).script is None


@settings(max_examples=60)
@given(st.lists(st.tuples(st.text(" \n\xa0\xadab", max_size=6), st.booleans()), max_size=6))
def test_a_mark_covers_its_own_letters_however_the_white_space_is_tidied(pieces):
    collected = Paragraphs()
    for text, is_marked in pieces:
        if is_marked:
            collected.begin_mark(BOLD)
        collected.write(text)
        if is_marked:
            collected.end_mark()
    collected.close()
    found = [one.text[slice(*mark.span)] for one in collected.blocks for mark in one.marks]
    marked = (text.replace("\xad", "").split() for text, is_marked in pieces if is_marked)
    assert [text.split() for text in found] == [words for words in marked if words]


def test_a_script_saved_from_an_archive_loses_the_sites_menu_and_footer():
    menu = "The Movie Script Database\n" + "".join(f"Genre {n}\n" for n in range(60))
    scene = f"     INT. SHED - DAY\n\n{' ' * 25}IVY\n{' ' * 15}Pass the saw, will you?\n\n" * 9
    text = f"{menu}\nSAWDUST\n\nWritten by\n\nAda Penn\n\n{scene}Sawdust\nWriters : Ada Penn\n"
    document = read_book("a.txt", text.encode())
    assert (document.title, document.author) == ("SAWDUST", "Ada Penn")
    assert body(document).startswith("INT. SHED")
    assert body(document).endswith("will you?")

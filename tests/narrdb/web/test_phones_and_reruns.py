"""Pages in a browser: their layout on a phone, and Cast after a rerun."""

import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from annotations.actions.team import assign
from annotations.actions.undo import undo
from annotations.kinds.merge import merge
from annotations.kinds.name import rename
from annotations.kinds.speaker import label_speaker
from annotations.permissions import ANNOTATOR, give_role
from tests.books import rerun, who

PHONE = {"width": 390, "height": 844}
# The theme scrolls an inner box, so the document's own width would not show an overflow.
OFF_THE_SCREEN = """() => [...document.querySelectorAll(".page *")]
  .filter((one) => one.getBoundingClientRect().right > innerWidth).map((one) => one.outerHTML)"""

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(page, live_server, client, book, annotator):
    client.force_login(annotator)
    session = client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    return lambda path: page.goto(f"{live_server.url}/books/{book.slug}/{path}")


def test_cast_history_and_the_reader_fit_a_phone(page, visit, book, annotator):
    tom = who(book, "Tom")
    rename(tom, "Thomas Featherstonehaugh", user=annotator)
    label_speaker(book, book.turns.first().span, tom, user=annotator)
    page.set_viewport_size(PHONE)

    visit("characters/")
    page.get_by_label("Select Thomas").check()
    name = page.get_by_role("link", name="Thomas Featherstonehaugh")
    assert name.bounding_box()["height"] < 30, "the name is on one line"
    expect(page.get_by_role("button", name="Set gender…")).to_be_in_viewport(ratio=1)
    assert page.evaluate(OFF_THE_SCREEN) == []
    visit(f"characters/{tom.pk}/")
    assert page.evaluate(OFF_THE_SCREEN) == []

    visit("history/")
    expect(page.get_by_role("button", name="Undo").first).to_be_in_viewport(ratio=1)
    assert page.locator(".edits .what").first.bounding_box()["width"] > 300
    assert page.evaluate(OFF_THE_SCREEN) == []

    visit("read/")
    paragraph = page.locator(".paragraph", has=page.locator(".speaker", has_text="Feather")).first
    words, speaker = paragraph.locator("p"), paragraph.locator(".speaker button").first
    assert words.bounding_box()["width"] > 0.85 * PHONE["width"]
    assert speaker.bounding_box()["y"] < words.bounding_box()["y"]
    speaker.click()
    female = page.get_by_role("button", name="Female")
    expect(female).to_be_in_viewport(ratio=1)
    assert page.evaluate(OFF_THE_SCREEN) == []
    female.click()
    expect(page.locator("#saved")).to_contain_text("Gender of Thomas Featherstonehaugh: female")
    assert who(book, "Tom").gender == "female"
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#saved")).to_contain_text("Thomas Featherstonehaugh is male")

    page.set_viewport_size({"width": 1440, "height": 900})
    assert speaker.bounding_box()["x"] < words.bounding_box()["x"], "a wide page has a margin"


def test_the_teams_pages_fit_a_phone(page, visit, live_server, book, annotator, curator):
    other = User.objects.create_user("Featherstonehaugh", is_staff=True)
    give_role(other, ANNOTATOR)
    assign(book, [annotator, other], user=curator)
    for user, name in ((annotator, "Tom"), (other, "Captain Rudge")):
        label_speaker(book, book.turns.first().span, who(book, name), user=user)
    page.set_viewport_size(PHONE)

    visit("team/")
    expect(page.get_by_text("Cohen")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    page.goto(f"{live_server.url}/team/")
    name = page.locator(".shares dt", has_text=annotator.username).first
    assert name.bounding_box()["height"] < 30, "the name is on one line"


def test_cast_refreshes_when_the_rerun_after_an_undo_ends(page, visit, book, annotator):
    tom, rudge = who(book, "Tom"), who(book, "Captain Rudge")
    mentions = rudge.mentions.count()
    edit = merge(tom, rudge, user=annotator).edit
    rerun(book)
    undo(edit, user=annotator)
    assert rudge.mentions.count() > mentions

    visit("characters/")
    tick = page.get_by_label(f"Select {rudge.name}")
    count = page.locator("tr", has=tick).locator("[data-unit=Mentions]")
    expect(page.locator("#rerun")).to_contain_text("await the analysis")
    tick.check()
    page.locator("#narrator").select_option(str(rudge.pk))
    search = page.get_by_label("Name or alias")
    search.fill("half typ")
    rerun(book)

    expect(page.locator("#rerun")).to_contain_text("up to date")
    expect(count).to_have_text(str(mentions))
    expect(tick).to_be_checked()
    expect(page.locator("#narrator")).to_have_value(str(rudge.pk))
    expect(search).to_have_value("half typ")
    expect(search).to_be_focused()
    page.get_by_label(f"Select {tom.name}").check()
    expect(page.locator("#selection output")).to_contain_text("2 selected")

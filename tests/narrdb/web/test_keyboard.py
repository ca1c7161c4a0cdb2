"""What django-unfold and the reader offer to a mouse is open to a keyboard too."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def visit(page, live_server, admin_client):
    session = admin_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    return lambda path: page.goto(f"{live_server.url}{path}")


def test_the_menu_is_skipped_and_the_frames_panels_are_entered_and_left(page, visit):
    visit("/admin/annotations/label/")
    focused = page.locator(":focus")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#main :focus")).to_have_count(1)

    for name, panel in (("admin", "[x-show=openUserLinks]"), ("Filters", "#changelist-filter")):
        button = page.get_by_role("button", name=name).first
        button.press("Enter")
        expect(page.locator(panel).locator(focused)).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator(panel)).to_be_hidden()
        expect(button).to_be_focused()


def test_enter_opens_a_phones_menu_without_labelling_and_edits_a_mention(page, visit, book):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(f"/books/{book.slug}/review/")
    expect(page.locator("#candidates button").first).to_be_visible()
    page.evaluate("document.addEventListener('keydown', () => (window.deskHeard = true))")

    page.get_by_role("button", name="Show or hide the menu").press("Enter")

    expect(page.locator("#nav-sidebar :focus")).to_be_visible()
    assert not page.evaluate("window.deskHeard")

    visit(f"/books/{book.slug}/read/?mentions=1")
    mention = page.locator(".mention").first
    mention.press("Enter")
    expect(page.locator("#editor :focus")).to_be_visible()
    page.keyboard.press("Escape")
    expect(mention).to_be_focused()

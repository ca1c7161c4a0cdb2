from playwright.sync_api import expect

from annotations.kinds.speaker import label_speaker
from tests.slow_network import delayed

NAME = "<img src=x onerror=alert(1)>Ada"
COMMENT = "<script>alert(1)</script> 1 & <b>2</b>"
TOM = "Tom Penhallow"
READING_MS = 500
# Generous, because CI shares its cores.
expect.set_options(timeout=30_000)


def test_deciding_and_commenting_by_keyboard(
    page, live_server, book, annotator, second, curator, as_user
):
    for turn in book.turns.all()[:2]:
        label_speaker(book, turn.span, TOM, user=annotator)
        label_speaker(book, turn.span, NAME, user=second)
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    session = as_user(curator).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])

    page.goto(f"{live_server.url}/books/sample/team/")
    page.get_by_role("link", name="2 to adjudicate").click()
    page.wait_for_load_state()
    first, following = page.locator(".dispute").all()
    page.keyboard.type(f"c{COMMENT}\n")
    expect(first.locator(".comment-text")).to_have_text(COMMENT)
    expect(first).to_be_focused()

    page.keyboard.press("2")
    expect(first.get_by_role("status")).to_contain_text(f"curator decided: {NAME}")
    expect(following).to_be_focused()
    assert (book.turns.first().speaker.name, book.turns.first().source) == (NAME, "curator")

    page.keyboard.press("u")
    expect(first.get_by_role("status")).to_have_count(0)
    expect(first).to_be_focused()
    expect(first).to_contain_text("Undone. The speaker of")
    assert book.turns.first().disputed

    page.wait_for_timeout(READING_MS)
    page.keyboard.type("joa group\n")
    expect(following.get_by_role("status")).to_contain_text("decided: A group")
    assert book.turns.all()[1].answer == "_group"
    expect(page.locator(".dispute :is(img, script)")).to_have_count(0)
    assert not problems


def test_double_presses_undoing_several_and_typed_names(
    page, live_server, book, annotator, second, curator, as_user
):
    for turn in book.turns.all()[:4]:
        label_speaker(book, turn.span, TOM, user=annotator)
        label_speaker(book, turn.span, "the Caterpillar", user=second)
    session = as_user(curator).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    # The page's own time then passes only when the test says so, however slow the machine is.
    page.add_init_script("window.now = 0; performance.now = () => window.now")
    page.goto(f"{live_server.url}/books/sample/team/disputes/")
    cards = page.locator(".dispute").all()

    def type_after(milliseconds, keys):
        page.evaluate("passed => window.now += passed", milliseconds)
        page.keyboard.type(keys)

    def decided():
        return [label.value for label in book.labels.standing().filter(user=curator)]

    type_after(0, "1")
    expect(cards[1]).to_be_focused()
    type_after(160, "1")
    expect(page.locator("#refused")).to_contain_text("did nothing")
    assert decided() == [TOM]

    type_after(READING_MS, "Caterpillar\n")
    expect(cards[2]).to_be_focused()
    type_after(READING_MS, "oTmo\n")
    choices = cards[2].locator(".name-choices button")
    expect(choices).to_have_text([TOM, "Add “Tmo” to the cast"])
    assert decided() == [TOM, "the Caterpillar"]
    choices.first.click()
    expect(cards[3]).to_be_focused()
    assert decided() == [TOM, "the Caterpillar", TOM]

    # The undos are pressed while the last decision is still on its way.
    with delayed(page, "**/decide/"):
        type_after(READING_MS, "2uuu")
    expect(cards[1].get_by_role("status")).to_have_count(0)
    assert decided() == [TOM]
    assert not book.entities.filter(name__in=("Caterpillar", "Tmo")).exists()

from playwright.sync_api import expect

from annotations.actions.speakers import label_speaker

NAME = "<img src=x onerror=alert(1)>Ada"
COMMENT = "<script>alert(1)</script> 1 & <b>2</b>"
# Generous, because CI shares its cores.
expect.set_options(timeout=30_000)


def test_deciding_and_commenting_by_keyboard(
    page, live_server, book, annotator, second, curator, as_user
):
    for turn in book.turns.all()[:2]:
        label_speaker(book, turn.span, "Tom", user=annotator)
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
    assert book.turns.first().disputed

    page.keyboard.type("joa group\n")
    expect(following.get_by_role("status")).to_contain_text("decided: A group")
    assert book.turns.all()[1].answer == "_group"
    expect(page.locator(".dispute :is(img, script)")).to_have_count(0)
    assert not problems

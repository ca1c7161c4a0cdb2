from playwright.sync_api import expect

from annotations.models import Book, Label
from narrdb.pipeline.runner import bring_up_to_date

STORY = """The ferry left at dawn, and the fog went with it.

“Is the tide with us?” asked Mrs. Orrin.

“For an hour,” said Mr. Pell.

“Then row.”
"""
NAME = "<b>Ada</b>"
# Generous, because CI shares its cores.
expect.set_options(timeout=30_000)


def test_upload_charts_and_corrections(page, live_server, admin_client, tmp_path):
    problems = []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(live_server.url) or problems.append(sent))
    session = admin_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    (tmp_path / ".drafts").mkdir()
    (tmp_path / ".drafts" / "draft.txt").write_text("Not for reading.")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "ferry.txt").write_text(STORY, encoding="utf-8")

    page.goto(f"{live_server.url}/upload/")
    page.get_by_label("A whole folder").set_input_files(tmp_path)
    page.get_by_role("button", name="Upload and analyse").click()
    expect(page.locator("#summary")).to_contain_text("Done")
    expect(page.locator("#outcomes")).to_contain_text("empty.txt: the file is empty")
    expect(page.locator("#outcomes")).to_contain_text("Queued")
    book = Book.objects.get()
    bring_up_to_date(book.pk)
    expect(page.locator("#outcomes")).to_contain_text("Ready")

    page.get_by_role("link", name=book.title, exact=True).click()
    expect(page.locator(".plot svg .mark-line path")).to_have_count(7)

    first, last = page.locator(".turn").first, page.locator(".turn").last
    last.locator(".editable").click()
    last.get_by_label("Or type a name").fill(NAME)
    last.get_by_role("button", name="Save").click()
    last.get_by_role("button", name=f"Add “{NAME}” to the cast").click()
    expect(last).to_contain_text(NAME)
    expect(last).to_contain_text("Confirmed")
    expect(page.locator("#cast")).to_contain_text(NAME)

    # An editor that is open while a rerun refreshes the panels keeps what was typed.
    first.locator(".editable").click()
    first.get_by_label("Or type a name").fill("Half typed")
    expect(page.locator(".heading .status")).to_have_text("Queued")
    page.locator("#dialogue").evaluate("panel => panel.querySelector('h3').id = 'stale'")
    bring_up_to_date(book.pk)
    expect(page.locator(".heading .status")).to_have_text("Ready")
    expect(page.locator("#stale")).to_have_count(0)
    expect(first.get_by_label("Or type a name")).to_have_value("Half typed")

    row = page.locator("#cast tbody", has_text=NAME)
    row.locator(".editable").click()
    row.get_by_role("button", name="Other").click()
    expect(row).to_contain_text("Confirmed")
    assert [label.value for label in Label.objects.standing()] == [NAME, "other"]
    assert problems == []

    page.context.clear_cookies(name="sessionid")
    first.get_by_role("button", name="Save").click()
    expect(page.locator("#failure")).to_contain_text("Not saved. You are signed out.")
    expect(first.get_by_label("Or type a name")).to_have_value("Half typed")

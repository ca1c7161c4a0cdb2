from playwright.sync_api import expect

from annotations.models import Label

NAME = "<b>Ada</b>"
MISSED = "Cafe\u0301 👩‍👩‍👧 is\r\nshut"
STORY = (
    "The 😀 ferry left at dawn, and the _fog_\nwent with it.\n\n" * 25
    + "“Is the 🌊 tide with us?” asked Mrs. Orrin of London.\n\n"
    + "“For an hour,” said Mr. Pell. “Then row.”\n\n"
    + "The 𝔰ign, re\u0301peinte, _was_\nclear: Cafe\u0301 👩‍👩‍👧 is\nshut, and so it stayed.\n\n"
    + "They rowed on.\n\n" * 25
).replace("\n", "\r\n")
# Finds the words as a reader would, with no knowledge of offsets.
SELECT = """([first, last]) => {
  const nodes = document.createNodeIterator(document.getElementById("text"), NodeFilter.SHOW_TEXT);
  const range = new Range();
  for (let node; (node = nodes.nextNode()); ) {
    if (node.data.includes(first)) range.setStart(node, node.data.indexOf(first));
    if (node.data.includes(last)) range.setEnd(node, node.data.indexOf(last) + last.length);
  }
  getSelection().removeAllRanges();
  getSelection().addRange(range);
}"""
# Generous, because CI shares its cores.
expect.set_options(timeout=30_000)


def test_correcting_a_text_with_emoji_and_crlf(page, live_server, client, analysed, annotator):
    book = analysed(STORY, title="<i>Ferry</i>")
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    client.force_login(annotator)
    session = client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    at = STORY.index("🌊")
    page.goto(f"{live_server.url}/books/{book.slug}/read/?at={at}&to={at + 6}")
    mark, editor = page.locator("#text mark"), page.locator("#editor")
    expect(mark).to_have_text("🌊 tide")
    expect(mark).to_be_in_viewport()
    expect(page.locator(".running-head h3")).to_have_text("<i>Ferry</i>")
    held = page.locator("[data-at]").evaluate_all(
        "ps => ps.map(p => [+p.dataset.at, p.textContent])"
    )
    assert all(STORY.startswith(words, start) for start, words in held)
    height = mark.bounding_box()["y"]

    def press(name):
        page.get_by_role("button", name=name, exact=True).last.click()

    def quoted():
        return [quotation.text for quotation in book.quotations.all()]

    tide, hour, sign = (page.locator(".paragraph", has_text=w) for w in ("tide", "hour", "clear"))
    tide.locator(".speaker button").click()
    review = editor.get_by_role("link", name="Review from here")
    expect(review).to_have_attribute(
        "href", f"/books/{book.slug}/review/?queue=order&at={STORY.index('Is the')}"
    )
    # The focus is on Confirm, which the space and Enter must not press.
    page.keyboard.type("Mrs Orirn\n")
    expect(editor.locator("#name-choices button").first).to_have_text("Mrs. Orrin")
    assert not Label.objects.exists()
    editor.get_by_label("Name").fill(NAME)
    page.keyboard.press("Enter")
    press(f"Add “{NAME}” to the cast")
    expect(tide.locator(".speaker")).to_contain_text(f"{NAME} ✓ Confirmed")
    press("Undo")
    expect(tide.locator(".speaker")).not_to_contain_text("Confirmed")

    page.evaluate(SELECT, ["Cafe", "shut"])
    press("Mark as speech")
    expect(sign.locator(".said")).to_have_count(1)
    assert quoted()[-1] == MISSED
    page.evaluate(SELECT, ["👩‍👩‍👧", "stayed"])
    press("Move the quotation’s ends here")
    expect(sign.locator(".said")).to_contain_text("stayed")
    assert quoted()[-1] == "👩‍👩‍👧 is\r\nshut, and so it stayed"
    sign.locator(".said").click()
    press("Remove")
    expect(sign.locator(".said")).to_have_count(0)

    hour.locator(".speaker button").click()
    press("New turn")
    expect(hour.locator(".speaker")).to_have_count(2)
    hour.locator(".speaker button").last.click()
    press("A group")
    expect(hour.locator(".speaker").last).to_contain_text("A group")

    page.get_by_label("Mentions").check()
    london = tide.locator(".mention", has_text="London").last
    london.click()
    press("vehicle")
    expect(london).to_have_attribute("data-type", "VEH")
    expect(page.locator(".mention-labelled")).to_have_count(1)
    assert abs(mark.bounding_box()["y"] - height) < 2

    page.evaluate(SELECT, ["peinte", "clear"])
    link = page.get_by_role("link", name="Link to this passage")
    expect(link).to_have_attribute(
        "href", f"?at={STORY.index('peinte')}&to={STORY.index('clear') + 5}"
    )
    page.keyboard.press("Escape")
    hour.locator(".said").last.dblclick(position={"x": 25, "y": 8})
    expect(link).to_have_attribute("href", f"?at={(then := STORY.index('Then'))}&to={then + 4}")
    expect(editor).to_be_hidden()
    page.keyboard.press("Escape")

    labels = Label.objects.count()
    tide.locator(".speaker button").click()
    editor.get_by_label("Name").fill("Half typed")
    page.route("**/speaker/", lambda route: route.abort(), times=1)
    press("Save")
    expect(page.locator("#failure")).to_contain_text("Not saved. The server did not answer.")
    assert Label.objects.count() == labels
    press("Save")
    press("Add “Half typed” to the cast")
    expect(tide.locator(".speaker")).to_contain_text("Half typed")
    expect(page.locator("#failure")).to_be_hidden()
    assert problems == []


def test_a_curator_skips_text_and_has_it_read_again(page, live_server, client, add_text, curator):
    book = add_text("The 😀 wind that\n\n14 THE LIGHT.\n\nVOL. I.\n\ncomes off the point.")
    client.force_login(curator)
    session = client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.goto(f"{live_server.url}/books/{book.slug}/read/")
    skipped = page.locator(".skipped")

    page.evaluate(SELECT, ["14", "VOL. I."])
    page.get_by_text("Skip…").click()
    page.get_by_role("button", name="Running head").click()
    expect(skipped).to_have_text(["14 THE LIGHT.", "VOL. I."])
    expect(skipped.first).to_have_attribute("data-reason", "running head")
    assert book.text[slice(*book.skips.get().span)] == "14 THE LIGHT.\n\nVOL. I."

    skipped.last.click()
    page.get_by_role("button", name="Read as story").click()
    expect(skipped).to_have_count(0)

from playwright.sync_api import expect

from tests.books import rerun
from tests.two_narrators import STORY, add_story

# Generous, because CI shares its cores.
expect.set_options(timeout=30_000)


def test_two_clicks_mend_a_narrator_and_the_speakers_follow(page, live_server, client, annotator):
    book = rerun(add_story())
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    client.force_login(annotator)
    session = client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.goto(f"{live_server.url}/books/{book.slug}/read/?at={STORY.index('CHAPTER II')}")
    chip = page.locator("#narrator")
    speaker = page.locator(".paragraph", has_text="Only the cat").locator(".speaker")
    expect(chip).to_contain_text("Nora")
    expect(speaker).to_contain_text("Nora")

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    chip.get_by_role("button").click()
    press("Hugh Brand")

    expect(chip).to_contain_text("Hugh Brand ✓ Confirmed")
    expect(page.locator(".rerun")).to_contain_text("Queued")
    rerun(book)
    expect(speaker).to_contain_text("Hugh Brand")
    expect(page.locator(".rerun")).to_be_hidden()
    assert "Nora" in book.turns.get(quotations__text__contains="flooded").speaker.name

    press("Undo")
    expect(chip).to_contain_text("Guess")
    rerun(book)
    expect(speaker).to_contain_text("Nora")

    page.locator(".paragraph", has_text="I waited").locator(".telling-marker").press("Enter")
    page.get_by_label("Title of the work").fill("The <Box>")
    page.keyboard.press("Enter")
    expect(page.locator(".reader-contents [aria-current]")).to_have_text("The <Box>")
    press("Undo")
    expect(page.locator(".running-head h3")).to_contain_text("LOFT")
    assert problems == []

import pytest
from django.db.models import F
from playwright.sync_api import expect

from annotations.kinds.speaker import label_speaker
from annotations.models import Character, Label
from tests.books import rerun, who
from tests.slow_network import delayed

STORY = """The ferry left at dawn, and the fog went with it.

“Is the tide with us?” asked Mrs. Orrin.

“For an <i>hour</i>,” said Mr. Pell.

“Then row,” said Mrs. Orrin.

“I am rowing,” said Mr. Pell.

“Row harder,” said Mrs. Orrin.

“Never,” said Mr. Pell.
"""
NAME = "<img src=x onerror=alert(1)>"
# Generous, because CI shares its cores.
expect.set_options(timeout=30_000)


@pytest.fixture
def ferry(page, live_server, client, annotator, analysed):
    book = analysed(STORY, title="<b>Ferry</b>")
    client.force_login(annotator)
    session = client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.goto(f"{live_server.url}/books/{book.slug}/review/?queue=order")
    yield book
    page.goto("about:blank")
    assert problems == []


def press(page, key, *, on):
    expect(page.locator('#review[aria-busy="false"] [aria-current]')).to_contain_text(on)
    page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saved")).to_have_text("All saved")
    return [label.value for label in Label.objects.standing().filter(user__username="annotator")]


def test_keyboard_flow_and_undo(page, ferry, curator):
    names = page.locator("#candidates .voice")
    press(page, "?", on="tide")
    expect(page.locator("#help")).to_be_visible()
    page.keyboard.press("Escape")
    second = names.nth(1).inner_text()
    # In one task, so that the second key comes before the next turn however slow the machine is.
    page.evaluate("""() => ["2", "g"].forEach(key =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))""")
    expect(page.locator("#said")).to_contain_text("before the turn was on screen")
    assert saved(page) == [second]

    press(page, "/", on="<i>hour</i>")
    page.keyboard.type(NAME)
    expect(page.locator("#matches")).to_contain_text("Add to the cast")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    press(page, "n", on="Then row")
    assert saved(page) == [second, NAME, "_not_speech"]
    expect(page.locator("#conversation")).to_contain_text(NAME)
    press(page, "u", on="I am rowing")
    expect(page.locator("#said")).to_contain_text("Undone. The speaker of “Then row,” is: ")
    press(page, "ArrowRight", on="Then row")
    assert saved(page) == [second, NAME]
    press(page, "ArrowLeft", on="I am rowing")

    # A rerun changes this turn's guess and a neighbour's.
    expect(page.locator("[aria-current].review-row")).to_contain_text("Then row")
    keys, shown = names.all_inner_texts(), names.first.inner_text()
    label_speaker(ferry, ferry.turns.last().span, "Newcomer", user=curator)
    newcomer = who(rerun(ferry), "Newcomer")
    ferry.turns.update(revised=0)
    changed = ferry.turns.filter(position__in=[turn.position for turn in ferry.turns.all()[2:4]])
    changed.update(speaker=newcomer, model_speaker=newcomer, revised=100)
    ferry.runs.filter(stage="speakers").update(results=F("results") + 1)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#changed")).to_contain_text("2 other quotations")
    expect(page.locator(".review-row", has_text="I am rowing")).to_contain_text("Newcomer")
    assert names.all_inner_texts()[: len(keys)] == keys
    press(page, "Enter", on="Then row")
    assert saved(page) == [second, NAME, shown]

    press(page, "e", on="I am rowing")
    expect(page.locator("#finished")).to_be_visible()
    assert saved(page)[3::2] == ["Newcomer", "Newcomer"]
    page.keyboard.press("Control+z")
    expect(page.locator("[aria-current].review-row")).to_contain_text("I am rowing")
    assert saved(page) == [second, NAME, shown]


def test_a_failed_save_is_shown_kept_and_retried(page, ferry):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/save/", lose_the_reply)
    press(page, "g", on="tide")
    press(page, "x", on="hour")
    expect(page.locator("#unsaved")).to_contain_text("Not saved yet: 2 answers")

    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.reload()
    assert warnings == ["beforeunload"]
    expect(page.locator("#unsaved")).to_contain_text("Not saved yet: 2 answers")
    expect(page.locator("[aria-current].review-row")).to_contain_text("Then row")
    page.unroute_all(behavior="wait")
    assert saved(page) == ["_group", "_unknowable"]
    assert Label.objects.count() == 2

    ferry.entities.update(aliases=["the rower"])
    page.route("**/cast/?*", lambda route: route.fulfill(json={"cast": [], "canAdd": True}))
    press(page, "/", on="Then row")
    page.keyboard.type("the rower")
    page.get_by_role("option", name="the rower").click()
    expect(page.locator("#unsaved")).to_contain_text("give the full name")
    page.get_by_role("button", name="Answer again").click()
    press(page, "g", on="Then row")
    assert saved(page) == ["_group", "_unknowable", "_group"]


def test_typed_names_never_become_commands_or_other_characters(page, ferry):
    for name in ("the Caterpillar", "the Cat", "the Hatter", "the Queen", "Alice"):
        Character.objects.create(book=ferry, name=name, original_name=name, is_found=True)
    field, advice = page.get_by_label("Name"), page.locator("#search-advice")

    # The next turn is late, so the name is typed with no turn to give it to.
    expect(page.locator("#candidates .voice").first).to_be_visible()
    first = page.locator("#candidates .voice").first.inner_text()
    with delayed(page, "**/card/?*after=*"):
        press(page, "1", on="tide")
        page.wait_for_timeout(150)
        page.keyboard.type("/Hatter\n")
        expect(field).to_have_value("Hatter")
        expect(advice).to_contain_text("before the turn was on screen")
        assert saved(page) == [first]
    press(page, "Enter", on="hour")
    expect(field).to_be_hidden()

    # The list is late, so Enter waits for it.
    with delayed(page, "**/cast/?*"):
        press(page, "/", on="Then row")
        page.keyboard.type("Cat\n")
    expect(field).to_be_hidden()

    press(page, "/", on="I am rowing")
    page.keyboard.type("Alcie\n")
    expect(advice).to_contain_text("Did you mean Alice?")
    field.fill("Zebedee")
    page.keyboard.type("\n\n")
    expect(advice).to_contain_text("Nobody is called “Zebedee”")
    page.keyboard.press("Escape")

    # Neither the list of keys nor a forgotten slash lets "u" undo or "e" confirm.
    for typed, on in (("?/Queen\n", "I am rowing"), ("Queen\n", "Row harder")):
        press(page, "Shift", on=on)
        page.keyboard.type(typed)
        expect(field).to_be_hidden()
    assert saved(page) == [first, "the Hatter", "the Cat", "the Queen", "the Queen"]
    assert not ferry.entities.filter(name__in=("Alcie", "Zebedee", "Cat", "Queen")).exists()


def test_a_phone_shows_the_quotation_with_its_answers(page, ferry):
    page.set_viewport_size({"width": 390, "height": 664})
    page.goto(f"{page.url}&at=0")
    for words in ("tide", "hour"):
        turn = page.locator('#review[aria-busy="false"] [aria-current]')
        expect(turn).to_contain_text(words)
        expect(turn).to_be_in_viewport(ratio=1)
        for button in page.locator(".review-keys button:visible").all():
            box = button.bounding_box()
            assert box["height"] >= 44
            assert 0 <= box["x"] < box["x"] + box["width"] <= 390
            assert box["y"] + box["height"] <= 664
        page.get_by_role("button", name="A group").dblclick()
    assert saved(page) == ["_group", "_group"]

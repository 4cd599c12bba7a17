"""The main job in a real browser, with the built-in planner and the demo's real services."""

import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE
from tests.support.hub import RunningHub
from tests.support.program import wait_until


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with RunningHub(tmp_path_factory.mktemp("hub")) as running:
        yield running


def test_from_the_first_screen_to_a_healthy_service(hub, visit):
    hub.hang_api()
    hung = hub.pid_of("api")
    alice = visit("alice")
    page = alice.page
    expect(
        page.get_by_role("heading", name=re.compile(r"\d+ things? needs? attention"))
    ).to_be_visible()
    expect(page.locator(".finding").first).to_contain_text("pool exhausted")

    alice.button("Why is api failing?").click()
    # The health probe of the hung service takes its time, and meanwhile shows as a live step.
    probing = page.locator(".turn:not(:has(.answer)) .step:has(.icon-loader-circle)")
    expect(probing.filter(has_text="check_service_health")).to_be_visible()
    expect(page.locator(".lead")).to_contain_text("pool exhausted")
    expect(alice.turns.get_by_text(page.locator(".lead .grows").inner_text())).to_have_count(1)

    errors = alice.ask("any errors in the last 10 minutes?")
    expect(errors.locator(".answer")).to_contain_text("in the last 10 minutes")
    group = errors.get_by_role("button", name="pool exhausted")
    expect(group.get_by_role("img", name="over time")).to_be_visible()
    group.click()
    expect(errors.locator("mark")).to_contain_text("pool exhausted")
    expect(errors.locator(".log")).to_contain_text("listening on")

    alice.button("Restart api…").click()
    expect(alice.card).to_contain_text("Restart api on web-1?")
    expect(alice.card).to_contain_text(f"pid {hung}")
    expect(alice.card.get_by_role("timer")).to_contain_text("Expires in 4:")
    alice.button("Confirm").click()
    expect(alice.turns.last.locator(".loading")).to_contain_text("Watching api")
    expect(alice.turns.last).to_have_attribute("data-state", "ended")
    expect(alice.turns.last.locator(".answer")).to_be_in_viewport(ratio=1)
    assert hub.pid_of("api") not in (hung, None)
    expect(alice.turns.last).to_contain_text(f"{hung} → {hub.pid_of('api')}")

    with page.expect_download() as download:
        alice.link("Export as a timeline").click()
    timeline = Path(download.value.path()).read_text()
    story = ["alice asked: Why is api", "pool exhausted", "Restart api on", "alice confirmed."]
    assert re.search(".*".join(map(re.escape, story)), timeline, re.DOTALL)


def test_the_server_itself_refuses_a_reader(hub, visit):
    before = hub.pid_of("web")
    rita = visit("rita")
    expect(rita.ask("restart web")).to_contain_text("rita may not restart web on web-1")
    expect(rita.card).to_have_count(0)
    rita.link("Audit record").click()
    expect(rita.page.locator(".record").first).to_contain_text(re.compile("denied.*web.*rita"))
    assert hub.pid_of("web") == before


def test_someone_without_a_rule_is_shown_the_rule_to_add(visit):
    stranger = visit("stranger")
    expect(stranger.page.get_by_role("alert")).to_contain_text('who: ["stranger"], allow: ["read"]')
    expect(stranger.page.get_by_text("Nothing needs attention")).to_have_count(0)


def test_enter_never_confirms_and_space_does(hub, visit):
    before = hub.pid_of("web")
    alice = visit("alice")
    turn = alice.ask("/restart web")
    expect(alice.button("Confirm")).to_be_enabled()
    expect(alice.box).to_be_focused()
    posted = []
    alice.page.on("request", lambda request: posted.append(request.url))
    alice.page.keyboard.press("Enter")
    alice.button("Confirm").press("Enter")
    alice.ask("/services")
    assert not [url for url in posted if "confirmations" in url]
    assert hub.pid_of("web") == before

    alice.button("Confirm").press("Space")
    expect(turn).to_have_attribute("data-state", "ended")
    assert hub.pid_of("web") != before


def test_a_declined_or_expired_card_loses_its_buttons(hub, visit):
    before = hub.pid_of("worker")
    alice = visit("alice")
    turn = alice.ask("/restart worker")
    alice.button("Decline").click()
    expect(turn).to_have_attribute("data-state", "ended")
    expect(turn).to_contain_text("Declined at")

    turn = alice.ask("/restart worker")
    alice.page.clock.set_system_time(alice.page.evaluate("Date.now() / 1000") + 301)
    expect(turn).to_contain_text("Expired unanswered")
    expect(alice.card).to_have_count(0)
    alice.page.reload()  # Now it is a browser whose clock was wrong from the start.
    expect(alice.card.get_by_role("timer")).to_contain_text("Expires in 4:")
    assert hub.pid_of("worker") == before


def test_commands_and_services_complete_from_the_keyboard(visit):
    alice = visit("alice")
    options = alice.page.get_by_role("option")
    alice.box.press_sequentially("/sta")
    expect(options).to_have_text([re.compile("/status")])
    alice.box.press("Tab")
    alice.box.press_sequentially("w")
    expect(options).to_have_text([re.compile("web"), re.compile("worker")])
    alice.box.press("ArrowDown")
    alice.box.press("Enter")
    expect(alice.box).to_have_value("/status worker ")
    alice.box.press("Enter")
    expect(alice.turns.get_by_role("group", name="Service")).to_contain_text("worker")


def test_enter_inside_an_input_method_sends_nothing(visit):
    alice = visit("alice")
    alice.box.fill("帮我查一下最近有没有")
    keyboard = alice.context.new_cdp_session(alice.page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "cuowu", "selectionStart": 5, "selectionEnd": 5}
    )
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keyboard.send("Input.insertText", {"text": "错误日志"})
    alice.box.press("Enter")
    expect(alice.page.locator(".question")).to_have_text(["帮我查一下最近有没有错误日志"])
    expect(alice.page.locator(".answer")).to_contain_text("错误")


def test_conversations_are_searched_copied_from_and_deleted(visit):
    bob = visit("bob", permissions=["clipboard-read", "clipboard-write"])
    listed = bob.page.locator(".history a")
    bob.ask("/disk")
    bob.link("New question").click()
    expect(bob.turns).to_have_count(0)
    bob.ask("/services")
    expect(listed).to_have_text(["/services", "/disk"])
    bob.button("Copy the answer").click()
    wait_until(lambda: "`worker`" in bob.page.evaluate("navigator.clipboard.readText()"))

    bob.page.keyboard.press("Control+k")
    bob.page.keyboard.type("INODES")
    expect(listed).to_have_text(["/disk"])
    listed.click()
    expect(bob.page.get_by_role("columnheader", name="Inodes")).to_be_visible()
    bob.page.once("dialog", lambda dialog: dialog.accept())
    bob.button("Delete the conversation").click()
    expect(bob.page.get_by_text("Nothing matches.")).to_be_visible()


@pytest.mark.parametrize(("scheme", "viewport"), [("light", DESKTOP), ("dark", PHONE)])
def test_every_page_passes_axe_and_fits_its_screen(visit, scheme, viewport):
    def check(page):
        found = Axe().run(page).response["violations"]
        assert [(each["id"], [node["html"] for node in each["nodes"]]) for each in found] == []
        for box in page.locator("html, .scroller").all():
            assert box.evaluate("box => box.scrollWidth <= box.clientWidth")

    stranger = visit(color_scheme=scheme, viewport=viewport)
    expect(stranger.button("Sign in")).to_be_visible()
    check(stranger.page)

    alice = visit("alice", color_scheme=scheme, viewport=viewport)
    page = alice.page
    expect(page.get_by_role("heading", name="attention")).to_be_visible()
    check(page)
    for message in ("/status", "/logs", "/search listening", "/disk", "/ports", "/restart worker"):
        alice.ask(message)
    page.locator(".step > button").first.click()
    page.locator(".log-line > button").first.click()
    expect(page.locator("mark")).to_be_visible()
    expect(alice.button("Confirm")).to_be_enabled()
    alice.box.fill("/s")
    check(page)
    for address in ("approvals", "audit"):
        page.evaluate(f"location.hash = '/{address}'")
        page.locator(".record > button").first.click()
        check(page)

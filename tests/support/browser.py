"""Debian's Chromium, and the page as a person uses it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 30_000
DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 390, "height": 800}


@contextmanager
def chromium():
    """Playwright holds the thread's event loop meanwhile, so keep this within one module."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Visitor:
    """One person's browser. `faults` gathers the page's script errors and policy violations."""

    def __init__(self, browser, **options):
        # Without a GPU, one turning spinner keeps a core busy.
        usual = {"viewport": DESKTOP, "reduced_motion": "reduce"}
        self.context = browser.new_context(**usual | options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.faults = []
        self.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        self.context.on("console", self._note)
        self.page = self.context.new_page()
        self.box = self.page.get_by_role("textbox", name="Message")
        self.turns = self.page.locator(".turn")
        self.card = self.page.locator(".decision")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name)

    def send(self, message):
        """Returns the new turn as soon as it shows."""
        self.box.fill(message)
        before = self.turns.count()
        self.button("Send").click()
        expect(self.turns).to_have_count(before + 1)
        return self.turns.nth(before)

    def ask(self, message):
        """Returns the new turn once it has ended or paused."""
        turn = self.send(message)
        expect(turn).not_to_have_attribute("data-state", "running")
        return turn

    def _note(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

"""Times the page in Chromium on a conversation of 500 messages, beside one of 2.

python -m benchmarks.page_speed
"""

import sys
import tempfile
import time
from statistics import median, quantiles

from tests.support.browser import Visitor, chromium
from tests.support.hub import RunningHub
from tests.support.scripted_model import DONE, Raw, ScriptedModel, call, chunk, tool_results

OPEN_TARGET_MS, LAG_TARGET_MS = 1000, 100
ANSWER = "**The host is fine.**\n\n" + "- `api` uses little memory, and its log is quiet.\n" * 12
WORDS, WORD_SECONDS = 200, 0.02

OPEN = """id => new Promise(resolve => {
    const start = performance.now();
    location.hash = `/c/${id}`;
    const check = () => document.querySelector(".byline")
        ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(check);
    check();
})"""
# From the hub's own time stamp on an event to the frame that follows its arrival.
WATCH_LAG = """window.lags = [];
window.EventSource = class extends EventSource {
    constructor(url) {
        super(url);
        this.addEventListener("message", ({lastEventId}) => requestAnimationFrame(
            () => setTimeout(() => lags.push(Date.now() - lastEventId / 1000))));
    }
}"""


def converse(hub, model, turns):
    def reply(request):
        return ANSWER if request["messages"][-1]["role"] == "tool" else call("list_processes")

    conversation = {}
    for number in range(turns):
        model.script(then=reply)
        events = hub.ask("alice", f"question {number}", **conversation)
        assert tool_results(model.requests[-1])
        conversation = {"conversation_id": events[0]["conversation_id"]}
    return conversation["conversation_id"]


def opening_ms(visitor, conversation_id):
    visitor.page.evaluate("location.hash = '/audit'")
    time.sleep(2)  # The hub drops a conversation that nobody reads, so it loads it afresh.
    return visitor.page.evaluate(OPEN, conversation_id)


def lag_ms(visitor, model):
    words = [part for n in range(WORDS) for part in (chunk(content=f"word{n} "), WORD_SECONDS)]
    model.script(Raw(*words, chunk("stop"), DONE))
    visitor.page.evaluate("lags.length = 0")
    # Not by role: looking that up on a long page is slow, and would count as lag.
    box = visitor.page.locator("textarea")
    box.fill("go on")
    box.press("Enter")
    time.sleep(WORDS * WORD_SECONDS + 2)
    assert f"word{WORDS - 1}" in visitor.turns.last.inner_text()
    return quantiles(visitor.page.evaluate("lags"), n=20)[-1]


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel() as model,
        RunningHub(folder, demo=False, model=model.settings) as hub,
        chromium() as browser,
    ):
        conversations = {2 * turns: converse(hub, model, turns) for turns in (1, 250)}
        alice = Visitor(browser)
        alice.context.add_init_script(WATCH_LAG)
        alice.page.goto(hub.link("alice"))
        for messages, conversation_id in conversations.items():
            opened = median(opening_ms(alice, conversation_id) for _ in range(5))
            lag = lag_ms(alice, model)
            print(f"{messages} messages: opens in {opened:.0f} ms, p95 lag {lag:.0f} ms")
        while (earlier := alice.page.locator(".earlier")).count():
            next_turn = alice.turns.nth(alice.turns.count())
            earlier.click()
            next_turn.wait_for()
        print(f"All {2 * alice.turns.count()} on the page: p95 lag {lag_ms(alice, model):.0f} ms")
    return opened > OPEN_TARGET_MS or lag > LAG_TARGET_MS


if __name__ == "__main__":
    sys.exit(main())

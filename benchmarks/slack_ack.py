"""Times the acknowledgement of 50 simultaneous Slack events, beside a bare Bolt app.

    python -m benchmarks.slack_ack

The hub stores each event before it acknowledges, and then answers it. The bare app does neither.
"""

import asyncio
import json
import multiprocessing
import socket
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from statistics import median

from aiohttp import ClientSession, web
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult

from tests.support.chat import fresh
from tests.support.hub import RunningHub
from tests.support.program import free_port, wait_until
from tests.support.slack import (
    ACK_SECONDS,
    APP_TOKEN,
    SECRET,
    SlackStandIn,
    message_event,
    signed,
)

EVENTS, ROUNDS = 50, 5
PEOPLE = [f"sre{number}" for number in range(EVENTS)]


def serve_bare_bolt(port):
    async def authorize():
        return AuthorizeResult(enterprise_id=None, team_id=None)

    async def ignore():
        pass

    app = AsyncApp(signing_secret=SECRET, authorize=authorize)
    app.event("app_mention")(ignore)
    web.run_app(app.web_app(), host="127.0.0.1", port=port, print=None)


@contextmanager
def bare_bolt():
    def is_up():
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return True

    port = free_port()
    process = multiprocessing.get_context("spawn").Process(target=serve_bare_bolt, args=[port])
    process.start()
    try:
        wait_until(is_up)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.join()


async def timed(sending):
    started = time.perf_counter()
    await sending
    return time.perf_counter() - started


async def by_http(url, events):
    async def send(event):
        body = json.dumps(event).encode()
        headers = signed(body) | {"Content-Type": "application/json"}
        await session.post(f"{url}/slack/events", data=body, headers=headers)

    async with ClientSession(raise_for_status=True) as session:
        return await asyncio.gather(*(timed(send(event)) for event in events))


async def by_socket(slack, events):
    return await asyncio.gather(*(timed(slack.send_envelope("events_api", e)) for e in events))


def burst(slack, send, answers):
    """Each acknowledgement's time, and the time until every question has its answer."""
    slack.messages.clear()
    events = [message_event(person, "/services", fresh("C")) for person in PEOPLE]
    started = time.perf_counter()
    acks = slack.run(send(events))
    if answers:
        wait_until(
            lambda: (
                sum("running" in m.text and "planner" in m.text for m in slack.messages) == EVENTS
            ),
            120,
        )
    return acks, time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as folder, SlackStandIn() as slack, bare_bolt() as peer:
        users = {f"U{person}": person for person in PEOPLE}
        settings = slack.settings | {"app_token": APP_TOKEN, "users": users}
        access = {"rules": [{"who": PEOPLE, "allow": ["read"]}]}
        with RunningHub(folder, slack=settings, access=access) as hub:
            wait_until(lambda: slack.socket)
            hub.ask(PEOPLE[0], "/services")
            ways = {
                "Hub, HTTP": (lambda events: by_http(hub.url, events), True),
                "Hub, Socket Mode": (lambda events: by_socket(slack, events), True),
                "Bare Bolt, HTTP": (lambda events: by_http(peer, events), False),
            }
            rounds = [
                {name: burst(slack, *way) for name, way in ways.items()} for _ in range(ROUNDS)
            ]
    print(f"{'':18}{'median ack':>12}{'slowest ack':>13}{'all answered':>14}")
    slowest = {}
    for name, (_, answers) in ways.items():
        acks = [seconds for each in rounds for seconds in each[name][0]]
        slowest[name] = max(acks)
        answered = f"{median(each[name][1] for each in rounds) * 1000:.0f} ms" if answers else "-"
        print(f"{name:18}{median(acks) * 1000:9.0f} ms{max(acks) * 1000:10.0f} ms{answered:>14}")
    if slack.violations or max(slowest.values()) > ACK_SECONDS:
        sys.exit(f"Missed Slack's limits. {slack.violations}")


if __name__ == "__main__":
    main()

"""Keeps many chats going through the hub's HTTP API, and checks every event that they get.

python -m benchmarks.chats [--chats 200] [--seconds 600] [--postgres]

All chats start at the same moment. Each asks, reads the answer, thinks for a few seconds and asks
again, while a second stream follows its conversation as the page does. One such reader in ten
reads nothing until the run ends, and one in ten drops its connection again and again. The model
is scripted: it calls two tools, then writes for two seconds.
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import socket
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from statistics import median, quantiles

import aiohttp
import psutil
from sqlalchemy import select

from ops_assistant.store import tables
from ops_assistant.store.database import one_transaction
from ops_common.settings import load_settings
from tests.support.hub import RunningHub, of_type
from tests.support.postgres import Postgres
from tests.support.scripted_model import DONE, Raw, ScriptedModel, call, chunk

CHATS_PER_USER = 10
TURNS_PER_CONVERSATION = 10
THINKING_SECONDS = (2, 10)
PIECES, PIECE_SECONDS = 10, 0.2
MAX_GROWTH = 1.1


def answer_to(question):
    # A stalled reader gets long answers, which fill its connection and make the hub wait.
    words = 200 if question.startswith("stalled") else 4
    return [f"[{question} {piece}]" + " word" * words for piece in range(PIECES)]


def reply(request):
    messages = request["messages"]
    if messages[-1]["role"] == "user":
        return [call("get_memory_info"), call("get_disk_usage")]
    question = next(each["content"] for each in reversed(messages) if each["role"] == "user")
    parts = (part for text in answer_to(question) for part in (chunk(content=text), PIECE_SECONDS))
    return Raw(*parts, chunk("stop"), DONE)


@contextmanager
def model_in_its_own_process():
    model = ScriptedModel()

    def serve():
        model.script(then=reply, refuse=lambda _: model.requests.clear() or model.headers.clear())
        with model:
            model.closing.wait()

    process = multiprocessing.get_context("fork").Process(target=serve)
    process.start()
    try:
        yield model
    finally:
        process.kill()


def narrow_socket(address):
    """Holds tens of kilobytes in flight, where loopback would hold megabytes."""
    narrow = socket.socket(*address[:3])
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    narrow.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
    return narrow


async def events_in(response):
    response.raise_for_status()
    async for line in response.content:
        if line.startswith(b"data: "):
            yield json.loads(line[6:])


class Run:
    def __init__(self, hub, users, seconds):
        self.hub, self.users, self.seconds = hub, users, seconds
        self.first_event_ms, self.opening_ms, self.megabytes = [], [], []
        self.streamed = {}
        self.faults = Counter()
        self.over = asyncio.Event()
        self.readers = []

    async def go(self, chats):
        self.deadline = time.monotonic() + self.seconds
        async with self.session() as self.http, self.session(narrow_socket) as self.narrow:
            weighing = asyncio.create_task(self.weigh())
            await asyncio.gather(*map(self.chat, range(chats)))
            weighing.cancel()
            self.over.set()
            await asyncio.wait_for(asyncio.gather(*self.readers), 120)

    def session(self, socket_factory=None):
        connector = aiohttp.TCPConnector(
            limit=0, keepalive_timeout=2, socket_factory=socket_factory
        )
        return aiohttp.ClientSession(
            self.hub.url, connector=connector, timeout=aiohttp.ClientTimeout()
        )

    async def weigh(self):
        while True:
            await asyncio.sleep(1)
            self.megabytes.append(psutil.Process(self.hub.process.pid).memory_info().rss / 1e6)

    async def chat(self, number):
        dice, user = random.Random(number), self.users[number // CHATS_PER_USER]
        kind = {0: "stalled", 1: "dropping"}.get(number % 10, "steady")
        turns = 0
        while time.monotonic() < self.deadline:
            conversation_id, ended = None, asyncio.Event()
            for _ in range(TURNS_PER_CONVERSATION):
                question = f"{kind} {user} chat {number} turn {turns}"
                events = await self.ask(user, question, conversation_id, is_opening=not turns)
                if conversation_id is None:
                    conversation_id = events[0]["conversation_id"]
                    reader = self.follow(user, conversation_id, kind, ended)
                    self.readers.append(asyncio.create_task(reader))
                self.streamed.setdefault(conversation_id, []).extend(e["id"] for e in events)
                turns += 1
                await asyncio.sleep(dice.uniform(*THINKING_SECONDS))
                if time.monotonic() >= self.deadline:
                    break
            ended.set()
            await self.pry(user, conversation_id)
            kind = "steady" if kind == "stalled" else kind  # Its first reader is still stalled.

    async def ask(self, user, question, conversation_id, is_opening):
        body = {"message": question, "conversation_id": conversation_id}
        started, events = time.perf_counter(), []
        async with self.http.post("/api/chat", json=body, headers=self.hub.headers(user)) as sent:
            async for event in events_in(sent):
                if not events:
                    times = self.opening_ms if is_opening else self.first_event_ms
                    times.append((time.perf_counter() - started) * 1000)
                events.append(event)
        written = "".join(delta["text"] for delta in of_type(events, "text_delta"))
        self.faults["wrong answer"] += not (
            written == events[-1].get("answer") == "".join(answer_to(question))
        )
        self.faults["failed call"] += sum(not e["ok"] for e in of_type(events, "tool_finished"))
        self.faults["event of another turn"] += sum(
            event["turn_id"] != events[0]["turn_id"] for event in events
        ) + ((events[0]["user"], events[0]["text"]) != (user, question))
        return events

    async def follow(self, user, conversation_id, kind, ended):
        seen = []
        reading = asyncio.create_task(self.read(user, conversation_id, kind, seen))
        await (self.over if kind == "stalled" else ended).wait()
        while not reading.done() and seen[-1:] < self.streamed[conversation_id][-1:]:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        reading.cancel()
        self.faults["followed differently"] += seen != self.streamed[conversation_id]

    async def read(self, user, conversation_id, kind, seen):
        path = f"/api/conversations/{conversation_id}/events"
        while True:
            headers = self.hub.headers(user) | {"Last-Event-ID": str(seen[-1] if seen else 0)}
            async with (self.narrow if kind == "stalled" else self.http).get(
                path, headers=headers
            ) as response:
                if kind == "stalled":
                    response.connection.transport.pause_reading()
                    await self.over.wait()
                    response.connection.transport.resume_reading()
                async for event in events_in(response):
                    seen.append(event["id"])
                    if kind == "dropping" and len(seen) % 7 == 0:
                        break
                else:
                    self.faults["stream cut"] += 1

    async def pry(self, owner, conversation_id):
        stranger = next(user for user in self.users if user != owner)
        path = f"/api/conversations/{conversation_id}/events"
        async with self.http.get(path, headers=self.hub.headers(stranger)) as response:
            self.faults["shown to another user"] += response.status != 404

    def compare_with_the_database(self):
        stored, events = {}, tables.events.c
        with one_transaction(load_settings(self.hub.config)) as db:
            for row in db.execute(select(events.conversation_id, events.id).order_by("id")):
                stored.setdefault(row.conversation_id, []).append(row.id)
        self.faults["stored differently"] += sum(
            stored.get(key) != ids for key, ids in self.streamed.items()
        )

    def report(self):
        """Memory counts as flat if the last third of the run needs little more than the second."""
        turns = len(self.opening_ms) + len(self.first_event_ms)
        print(f"{turns:,} turns, {sum(map(len, self.streamed.values())):,} events")
        for name, times in (("all at once", self.opening_ms), ("later", self.first_event_ms)):
            if len(times) > 1:
                cuts = quantiles(times, n=20)
                print(f"first event, {name}: p50 {cuts[9]:.0f} ms, p95 {cuts[18]:.0f} ms")
        size = len(self.megabytes) // 3
        thirds = [median(self.megabytes[part * size :][:size]) for part in range(3)]
        print("hub memory by third of the run, MB:", *(f"{third:.0f}" for third in thirds))
        self.faults["memory grew"] += thirds[2] > thirds[1] * MAX_GROWTH
        print("faults:", dict(+self.faults) or "none")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    options = parser.parse_args()
    users = [f"user{number}" for number in range(options.chats // CHATS_PER_USER + 1)]
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        settings = {
            "model": stack.enter_context(model_in_its_own_process()).settings,
            "access": {"rules": [{"who": users, "allow": "read"}]},
        }
        if options.postgres:
            settings["database_url"] = stack.enter_context(Postgres()).new_database()
        hub = stack.enter_context(RunningHub(folder, demo=False, **settings))
        for user in users:
            hub.token(user)
        hub.ask(users[0], "warm up")
        run = Run(hub, users, options.seconds)
        asyncio.run(run.go(options.chats))
        run.compare_with_the_database()
        run.report()
    sys.exit(bool(+run.faults))


if __name__ == "__main__":
    main()

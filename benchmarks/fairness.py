"""Times one user's questions while another floods the hub with costly ones.

python -m benchmarks.fairness [--flood 400] [--seconds 20]

The flood searches a 50 MB log, through the chat API and the tool API, on hundreds of connections
that ask again as soon as they are answered or refused. No question of the other user's may fail
or take over three seconds.
"""

import argparse
import asyncio
import multiprocessing
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import aiohttp

from tests.support.hub import RunningHub, of_type

QUESTIONS = ["/memory", "/errors api 30m", "/search request 77 "]
MAX_SECONDS = 3
LINE = "2026-01-01T00:00:00Z INFO request {} was answered in good time, and all is well with it\n"


async def flood(hub, connections, seconds):
    statuses = Counter()

    async def keep_asking(http, number):
        path, body = [
            ("/api/chat", {"message": f"/search absent{number}"}),
            ("/api/tools/search_log_by_keyword", {"keyword": f"absent{number}"}),
        ][number % 2]
        while True:
            async with http.post(path, json=body) as response:
                await response.read()
                statuses[response.status] += 1

    unlimited = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(
        hub.url, connector=unlimited, headers=hub.headers("bob")
    ) as http:
        tasks = [asyncio.create_task(keep_asking(http, n)) for n in range(connections)]
        await asyncio.sleep(seconds)
        for task in tasks:
            task.cancel()
    print(f"the flood's requests by status: {dict(statuses)}", flush=True)


def timings(hub, while_true):
    times = {question: [] for question in QUESTIONS}
    while while_true():
        for question in QUESTIONS:
            started = time.perf_counter()
            events = hub.ask("alice", question)
            times[question].append(time.perf_counter() - started)
            assert {result["ok"] for result in of_type(events, "tool_finished")} == {True}
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flood", type=int, default=400)
    parser.add_argument("--seconds", type=int, default=20)
    options = parser.parse_args()
    logs = {"journal": False, "sources": {"api": {"paths": "api.log"}}}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "api.log").write_text("".join(map(LINE.format, range(550_000))))
        with RunningHub(folder, demo=False, logs=logs) as hub:
            hub.ask("bob", "/status")
            alone = timings(hub, iter(range(20, -1, -1)).__next__)
            flooder = multiprocessing.get_context("fork").Process(
                target=lambda: asyncio.run(flood(hub, options.flood, options.seconds))
            )
            flooder.start()
            flooded = timings(hub, flooder.is_alive)
    print(f"{'ms':24}{'alone':>8}{'flooded':>9}{'slowest':>9}")
    for question, times in flooded.items():
        figures = (median(alone[question]), median(times), max(times))
        print(f"{question:23}", *(f"{seconds * 1000:8.0f}" for seconds in figures))
    sys.exit(max(map(max, flooded.values())) > MAX_SECONDS)


if __name__ == "__main__":
    main()

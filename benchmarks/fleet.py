"""Times one question to many hosts through a real hub, and weighs the prompt and an idle host.

    python -m benchmarks.fleet [--listed] [HOSTS ...]

The hosts join and dial in over WebSockets. With --listed, the hub calls them over HTTP.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks import fleet_hosts
from ops_assistant.store import hosts as stored
from ops_assistant.store.database import Database
from ops_common.identity import SigningKey, os_account
from ops_common.link.membership import FILE, KEY_FILE, Membership
from ops_common.secrets import stored_secret
from ops_common.settings import load_settings
from tests.support.hub import RunningHub, only
from tests.support.program import free_port, stdio_client, wait_until, write_settings
from tests.support.scripted_model import ScriptedModel, call

ROUNDS = 3
MAX_COST_OF_200 = 5
# Per host, from 200 hosts to 1,000.
MAX_GROWTH = 1.25
MAX_PROMPT_GROWTH = 1.05
MAX_IDLE_MB = 120


def enrol(hub, hub_key, names):
    with closing(Database(load_settings(hub.config))) as database, database.transaction() as db:
        for name in names:
            seed, folder = os.urandom(32), hub.folder / name
            stored.enrol(db, name, stored.invite(db, name, {}), SigningKey(seed).public)
            folder.mkdir()
            (folder / KEY_FILE).write_bytes(seed)
            membership = Membership(name=name, hub_url=hub.url, hub_key=hub_key)
            (folder / FILE).write_text(membership.model_dump_json())


@contextmanager
def running_fleet(size, listed, model):
    """The first host is always listed, in place of the hub's own machine."""
    names = [f"web-{number}" for number in range(1, size + 1)]
    by_url, joined = (names, []) if listed else (names[:1], names[1:])
    with ExitStack() as stack:
        folder, port = Path(stack.enter_context(TemporaryDirectory())), free_port()
        key = SigningKey(stored_secret(load_settings(write_settings(folder)).state_file("hub.key")))

        def start(names, port):
            arguments = names, folder, key.public, port
            context = multiprocessing.get_context("spawn")
            process = context.Process(target=fleet_hosts.serve, args=arguments)
            process.start()
            stack.callback(process.join)
            stack.callback(process.kill)

        start(by_url, port)
        hosts = {name: {"url": f"http://127.0.0.1:{port}/{name}/mcp"} for name in by_url}
        hub = RunningHub(folder, demo=False, fleet={"hosts": hosts}, model=model.settings)
        enrol(hub, key.public, joined)
        stack.enter_context(hub)
        if joined:
            start(joined, None)
        wait_until(lambda: time.sleep(1) or ask(hub)[1] == size, seconds=300)
        yield hub


def ask(hub):
    """Seconds until the whole answer is in, and how many hosts it covers."""
    started = time.perf_counter()
    result = only(hub.ask("alice", "/errors"), "tool_finished")
    seconds = time.perf_counter() - started
    return seconds, json.loads(result["output"])["total"] // 90 if result["ok"] else 0


def measure(size, listed):
    with ScriptedModel() as model, running_fleet(size, listed, model) as hub:
        process = psutil.Process(hub.process.pid)
        spent = sum(process.cpu_times()[:2])
        rounds = [ask(hub) for _ in range(ROUNDS)]
        cpu = (sum(process.cpu_times()[:2]) - spent) / ROUNDS
        assert all(answered == size for _, answered in rounds), rounds
        model.script(call("get_recent_errors"), "Done.")
        hub.ask("alice", "any errors?")
        before, after = (len(json.dumps(request)) for request in model.requests)
        megabytes = process.memory_info().rss / 1e6
    seconds = median(seconds for seconds, _ in rounds)
    print(f"{size:>6} {seconds:>8.3f} {cpu:>8.3f} {before:>13,} {after:>12,} {megabytes:>7.0f}")
    return seconds, after


async def idle_megabytes():
    """All three servers in one process, a while after each has done some work."""
    with TemporaryDirectory() as folder:
        Path(folder, "api.log").write_text("2027-01-01T10:00:00Z ERROR it broke\n" * 10_000)
        config = write_settings(
            folder,
            logs={"sources": {"api": {"paths": "api.log"}}},
            access={"rules": [{"who": os_account(), "allow": "read"}]},
        )
        async with stdio_client(config, "status", "logs", "service") as client:
            for tool in ("get_host_overview", "get_log_patterns", "list_services"):
                await client.call_tool(tool)
            await client.call_tool("search_log_by_keyword", {"keyword": "broke"})
            await asyncio.sleep(10)
            (server,) = (it for it in psutil.Process().children() if "mcp" in it.cmdline())
            return server.memory_info().rss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1, 20, 200, 500, 1000])
    parser.add_argument("--listed", action="store_true")
    options = parser.parse_args()
    print(" hosts  seconds  hub CPU  first prompt  with result  hub MB")
    found = {size: measure(size, options.listed) for size in options.sizes}
    targets = [("An idle host, in MB", asyncio.run(idle_megabytes()), MAX_IDLE_MB)]
    if {1, 200} <= found.keys():
        targets.append(("200 hosts against one", found[200][0] / found[1][0], MAX_COST_OF_200))
    if {1, 200, 1000} <= found.keys():
        each = {size: (found[size][0] - found[1][0]) / (size - 1) for size in (200, 1000)}
        targets.append(("Cost a host, 1,000 against 200", each[1000] / each[200], MAX_GROWTH))
    if {20, 1000} <= found.keys():
        targets.append(
            ("Prompt, 1,000 against 20", found[1000][1] / found[20][1], MAX_PROMPT_GROWTH)
        )
    for title, figure, limit in targets:
        print(f"{title}: {figure:.2f} (at most {limit}){'' if figure <= limit else ' MISSED'}")
    sys.exit(any(figure > limit for _, figure, limit in targets))


if __name__ == "__main__":
    main()

"""Sends input past each stated limit to a hub and a server whose memory is capped.

python -m benchmarks.limits [--megabytes 300]

Each case must get the refusal that it expects, and the next question must get its answer.
"""

import argparse
import asyncio
import json
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import chain, repeat
from pathlib import Path

import httpx2
import psutil

from tests.support.http_server import http_client
from tests.support.hub import RunningHub, of_type, only
from tests.support.program import OPS_ASSISTANT, refusal
from tests.support.scripted_model import DONE, Raw, ScriptedModel, call, chunk

MB = 1_000_000
HEADROOM = 250 * MB
RATE = 100
UNRULY = Path(__file__).parents[1] / "tests/faults/unruly_server.py"
DEEP = b"[" * 60_000 + b"]" * 60_000
KEYS = {f"{number:x}": [] for number in range(80_000)}
JSON = {"Content-Type": "application/json"}


def cap_memory(pid):
    """Counts all writable memory, thread stacks included, so the cap starts from today's figure."""
    cap = psutil.Process(pid).memory_info().data + HEADROOM
    resource.prlimit(pid, resource.RLIMIT_DATA, (cap, cap))


class Target:
    def __init__(self, hub, model, server, megabytes):
        self.hub, self.model, self.server, self.megabytes = hub, model, server, megabytes

    def filler(self):
        return repeat(b"x" * MB, self.megabytes)

    def post(self, path, content, **headers):
        headers = self.hub.headers("alice") | JSON | headers
        with httpx2.Client(base_url=self.hub.url, timeout=60) as fresh:
            response = fresh.post(path, content=content, headers=headers)
        return f"{response.status_code} {response.text}"

    def turn(self, *replies):
        self.model.script(*replies, then="Done.")
        return self.hub.ask("alice", "how full are the disks?")

    def handover(self, reply):
        return only(self.turn(reply), "notice")["text"]

    def result(self, reply):
        return only(self.turn(reply), "tool_finished")["output"]

    def over_http(self, tool, arguments):
        async def refused():
            async with http_client(f"{self.hub.url}/mcp", self.hub.token("alice")) as client:
                return await refusal(client, tool, **arguments)

        return asyncio.run(refused())

    def over_stdio(self, tool, *arguments, last=b""):
        first = b"" if last else b'"id":7,'
        start = b'{"jsonrpc":"2.0",%s"method":"tools/call","params":{"name":"%s","arguments":'
        self.server.stdin.writelines(chain([start % (first, tool)], *arguments, [b"}%s}\n" % last]))
        self.server.stdin.flush()
        return self.server.stdout.readline().decode()

    def keyword(self, parts, **options):
        arguments = [b'{"keyword":"'], parts, [b'"}']
        return self.over_stdio(b"search_log_by_keyword", *arguments, **options)

    def progress_flood(self):
        events = self.turn(call("unruly__get_progress", reports=self.megabytes * 50))
        reports, finished = of_type(events, "tool_progress"), only(events, "tool_finished")
        few = len(reports) <= 52 + finished["seconds"]
        return f"{finished['output']}, few={few}, size={len(reports[0]['message'])}"

    def request_flood(self):
        ask = {"headers": self.hub.headers("rita")}
        # Twice the rate, since a new minute may begin on the way.
        answers = (self.hub.http.get("/api/me", **ask) for _ in range(2 * RATE + 1))
        return next(f"{each.status_code} {each.text}" for each in answers if each.is_error)

    def is_well(self):
        answer = self.hub.ask("bob", "/memory")[-1]["answer"]
        return "Memory: " in answer and '"total":1' in self.keyword([b"needle"])


def many_calls(count):
    calls = [{"id": str(n), "function": {"name": "get_cpu_usage"}} for n in range(count)]
    return Raw(chunk(tool_calls=calls), chunk("tool_calls"), DONE)


def endless(**delta):
    return Raw(*[chunk(**delta)] * 30_000)


CASES = {
    "message of 8,001 characters": (
        lambda to: to.post("/api/chat", json.dumps({"message": "x" * 8001})),
        "at most 8000 characters",
    ),
    "body with a huge length": (lambda to: to.post("/api/chat", b"x" * 5 * MB), "413"),
    "chunked body": (lambda to: to.post("/api/chat", to.filler()), "413"),
    "chunked body to /webhook": (lambda to: to.post("/webhook", to.filler()), "413"),
    "chunked body to /alerts": (lambda to: to.post("/alerts", to.filler()), "413"),
    "chunked body to /mcp": (lambda to: to.post("/mcp", to.filler()), "413"),
    "40,000 wrong values": (
        lambda to: to.post(
            "/api/conversations/a/confirmations/b",
            json.dumps({"action": "accept", "content": {"a": [0] * 40_000}}),
        ),
        "422",
    ),
    "10,000 unknown keys": (
        lambda to: to.post("/api/chat", json.dumps(dict.fromkeys(range(10_000), 0))),
        "422",
    ),
    "a million empty alerts": (
        lambda to: to.post("/alerts", b'{"alerts":[%s0]}' % (b"{}," * MB)),
        "422",
    ),
    "80,000 wrong labels": (
        lambda to: to.post("/alerts", json.dumps({"alerts": [{"labels": KEYS}]})),
        "422",
    ),
    "80,000 arguments to /mcp": (lambda to: to.over_http("get_cpu_usage", KEYS), "larger than"),
    "nested body": (lambda to: to.post("/api/chat", DEEP), "400"),
    "nested body to /webhook": (lambda to: to.post("/webhook", b'{"text":%s}' % DEEP), "400"),
    "nested body to /alerts": (lambda to: to.post("/alerts", b'{"alerts":%s}' % DEEP), "400"),
    "nested body to /mcp": (lambda to: to.post("/mcp", DEEP), "400"),
    "nested tool argument": (
        lambda to: to.post("/api/tools/list_processes", b'{"name":%s}' % (b"[" * 400 + b"]" * 400)),
        "nested",
    ),
    "tool argument of 100 KB": (
        lambda to: to.post("/api/tools/list_processes", json.dumps({"name": "x" * 100_000})),
        "400",
    ),
    "too many requests": (Target.request_flood, "429"),
    "server: huge message": (lambda to: to.keyword(to.filler()), '"id":7,"error"'),
    "server: huge message, id last": (
        lambda to: to.keyword(to.filler(), last=b',"id":"z"'),
        '"id":"z","error"',
    ),
    "server: keyword of 900 KB": (lambda to: to.keyword([b"x" * 900_000]), "at most"),
    "server: 80,000 unknown arguments": (
        lambda to: to.over_stdio(b"list_log_sources", [json.dumps(KEYS).encode()]),
        "has no argument",
    ),
    "server: name of 900 KB": (lambda to: to.over_stdio(b"x" * 900_000, [b"{}"]), "Unknown tool"),
    "server: nested message": (lambda to: to.over_stdio(b"x", [DEEP]), "Parse error"),
    "other server: flood of progress": (Target.progress_flood, "done, few=True, size=500"),
    "other server: result of 3 MB": (
        lambda to: f"{len(to.result(call('unruly__get_text', size=3 * MB))) <= 20_000}",
        "True",
    ),
    "other server: result of 20 MB": (
        lambda to: to.result(call("unruly__get_text", size=20 * MB)),
        "Narrow the call",
    ),
    "model: 500 calls": (lambda to: to.handover([call("get_cpu_usage")] * 500), "32 calls"),
    "model: 10,000 calls in one event": (lambda to: to.handover(many_calls(10_000)), "32 calls"),
    "model: endless text": (lambda to: to.handover(endless(content="word " * 20)), "does not end"),
    "model: endless arguments": (
        lambda to: to.handover(endless(tool_calls=[{"function": {"arguments": "[" * 100}}])),
        "does not end",
    ),
    "model: nested arguments": (
        lambda to: to.result(call("list_processes", name=json.loads("[" * 150 + "]" * 150))),
        "nested",
    ),
}


@contextmanager
def logs_server(config):
    command = [OPS_ASSISTANT, "mcp", "logs", f"--config={config}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "limits", "version": "1"}
    with subprocess.Popen(command, **pipes) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        server.stdout.readline()
        yield server


@contextmanager
def capped_target(folder, megabytes):
    Path(folder, "api.log").write_text("2026-01-01T00:00:00Z ERROR needle\n")
    settings = {
        "access": {"rules": [{"who": ["*"], "allow": ["read", "query"]}]},
        "logs": {"journal": False, "sources": {"api": {"paths": ["api.log"]}}},
        "other_servers": {"unruly": {"command": [sys.executable, str(UNRULY)], "read_only": "*"}},
        "web": {"requests_per_minute": RATE},
    }
    with (
        ScriptedModel() as model,
        RunningHub(folder, demo=False, model=model.settings, **settings) as hub,
        logs_server(hub.config) as server,
    ):
        target = Target(hub, model, server, megabytes)
        target.result(call("unruly__get_text", size=15))
        assert target.is_well()
        for pid in (hub.process.pid, server.pid):
            cap_memory(pid)
        yield target


def is_refused(answer, expected):
    """A refusal does not repeat the input."""
    return expected in answer and len(answer) < 2000


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=300, help="of each endless input")
    failures = 0
    with (
        tempfile.TemporaryDirectory() as folder,
        capped_target(folder, parser.parse_args().megabytes) as target,
    ):
        for name, (send, expected) in CASES.items():
            started, answer = time.perf_counter(), "no answer"
            with suppress(httpx2.TransportError, AssertionError, ValueError):
                answer = send(target)
            elapsed = (time.perf_counter() - started) * 1000
            held = is_refused(answer, expected) and target.is_well()
            failures += not held
            print(f"{name:36}{elapsed:7.0f} ms  {'' if held else f'FAILED: {answer[:200]}'}")
        hub, server = map(peak_megabytes, (target.hub.process.pid, target.server.pid))
        print(f"peak memory: hub {hub} MB, server {server} MB")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()

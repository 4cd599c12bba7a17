"""Times a three-tool turn through the hub's HTTP API, beside its bare model and tool calls.

python -m benchmarks.turn [--rounds 60]

The model is scripted and instant. The bare side posts the very requests that the hub made, with a
plain HTTP client, and makes the same tool calls over MCP stdio.
"""

import argparse
import asyncio
import subprocess
import sys
import tempfile
import time
from statistics import median

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.hub import RunningHub, of_type, only
from tests.support.program import OPS_ASSISTANT
from tests.support.program import call as call_tool
from tests.support.scripted_model import ScriptedModel, call

FACTOR, ALLOWANCE_MS = 1.5, 20
TOOLS = ("get_memory_info", "get_disk_usage", "get_cpu_usage")
ANSWER = "Memory, disks and processors all have room to spare. " * 8
ONE_BY_ONE = [[tool] for tool in TOOLS]
CASES = {
    "one tool a step": (ONE_BY_ONE, 0),
    "three tools at once": ([TOOLS], 0),
    "one a step, after 500 messages": (ONE_BY_ONE, 250),
}


def script(model, steps):
    model.script(*([call(tool) for tool in step] for step in steps), ANSWER)


def through_the_hub(hub, model, steps, conversation):
    script(model, steps)
    started = time.perf_counter()
    events = hub.ask("alice", "how is this host?", **conversation)
    elapsed = time.perf_counter() - started
    assert only(events, "turn_ended")["planner"] == "model"
    assert [result["ok"] for result in of_type(events, "tool_finished")] == [True] * len(TOOLS)
    return elapsed * 1000


async def bare(http, server, model, steps):
    bodies = model.requests
    script(model, steps)
    started = time.perf_counter()
    for body, step in zip(bodies, [*steps, []], strict=True):
        (await http.post(f"{model.url}/chat/completions", json=body)).raise_for_status()
        await asyncio.gather(*(call_tool(server, tool) for tool in step))
    return (time.perf_counter() - started) * 1000


def conversation_of(hub, model, turns):
    conversation = {}
    for number in range(turns):
        model.script(call(TOOLS[0]), ANSWER)
        events = hub.ask("alice", f"question {number}", **conversation)
        conversation = {"conversation_id": events[0]["conversation_id"]}
    return conversation


async def measure(hub, model, rounds):
    met = True
    print(f"{'median ms':32}{'hub':>8}{'bare':>8}{'target':>8}")
    status = StdioServerParameters(
        command=OPS_ASSISTANT, args=["mcp", "status", f"--config={hub.config}"]
    )
    quietly = stdio_client(status, errlog=subprocess.DEVNULL)
    async with httpx2.AsyncClient() as http, Client(quietly) as server:
        for name, (steps, earlier_turns) in CASES.items():
            conversation = conversation_of(hub, model, earlier_turns)
            pairs = [
                (
                    through_the_hub(hub, model, steps, conversation),
                    await bare(http, server, model, steps),
                )
                for _ in range(rounds)
            ]
            ours, floor = map(median, zip(*pairs, strict=True))
            target = floor * FACTOR + ALLOWANCE_MS
            met &= ours <= target
            print(f"{name:32}{ours:8.1f}{floor:8.1f}{target:8.1f}{'  MISSED' * (ours > target)}")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    rounds = parser.parse_args().rounds
    everyone_reads = {"rules": [{"who": ["*"], "allow": ["read", "restart"]}]}
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel() as model,
        RunningHub(folder, model=model.settings, access=everyone_reads) as hub,
    ):
        sys.exit(not asyncio.run(measure(hub, model, rounds)))


if __name__ == "__main__":
    main()

"""Times the status server beside linux-mcp-server, both over MCP stdio.

python -m benchmarks.status_speed PATH/TO/linux-mcp-server [--processes 2000]
"""

import argparse
import compileall
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import anyio
import psutil
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.program import OPS_ASSISTANT, call, write_settings

TOOL_TARGET, START_TARGET, IDLE_TARGET_PERCENT = 2, 1.3, 1
PAIRS = [
    ("get_cpu_usage", "get_cpu_information", {}),
    ("get_memory_info", "get_memory_information", {}),
    ("get_disk_usage", "get_disk_usage", {}),
    ("list_processes", "list_processes", {}),
    ("get_process_info", "get_process_info", {"pid": os.getpid()}),
    ("get_network_info", "get_listening_ports", {}),
]
PEER_ENVIRONMENT = {"LINUX_MCP_HOST_MODE": "local-only", "FASTMCP_CHECK_FOR_UPDATES": "off"}


def connect(server):
    return Client(stdio_client(server, errlog=subprocess.DEVNULL))


@contextmanager
def extra_processes(count):
    script = f"for _ in $(seq {count}); do sleep 3600 & done; echo ready; wait"
    with subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE, process_group=0) as shell:
        try:
            shell.stdout.readline()
            yield
        finally:
            os.killpg(shell.pid, signal.SIGKILL)


async def start_seconds(server):
    started = time.perf_counter()
    async with connect(server) as client:
        await client.list_tools()
        return time.perf_counter() - started


async def call_seconds(client, tool, arguments):
    started = time.perf_counter()
    await call(client, tool, **arguments)
    return time.perf_counter() - started


def report(name, rounds, target):
    ours, theirs = map(median, zip(*rounds, strict=True))
    verdict = "" if theirs / ours >= target else f"  MISSED {target}x"
    print(f"{name:20} {ours * 1e3:8.1f} {theirs * 1e3:8.1f} {theirs / ours:6.1f}x{verdict}")
    return not verdict


async def idle_percent(server, seconds):
    async with connect(server) as client:
        await client.list_tools()
        (process,) = [it for it in psutil.Process().children() if it.name() == "ops-assistant"]
        await anyio.sleep(2)
        process.cpu_percent()
        await anyio.sleep(seconds)
        return process.cpu_percent()


async def measure(ours, peer, options):
    print(f"{len(psutil.pids())} processes, {os.cpu_count()} cores. Medians in ms: ours, peer.")
    starts = [(await start_seconds(ours), await start_seconds(peer)) for _ in range(5)]
    met = [report("start to tool list", starts, START_TARGET)]
    async with connect(ours) as client, connect(peer) as other:
        for tool, peer_tool, arguments in PAIRS:
            rounds = [
                (
                    await call_seconds(client, tool, arguments),
                    await call_seconds(other, peer_tool, arguments),
                )
                for _ in range(options.rounds)
            ]
            met.append(report(tool, rounds, TOOL_TARGET))
        overviews = [await call_seconds(client, "get_host_overview", {}) for _ in range(9)]
        print(f"{'get_host_overview':20} {median(overviews) * 1e3:8.1f}")
    idle = await idle_percent(ours, options.idle_seconds)
    print(f"Idle: {idle}% of a core over {options.idle_seconds} s")
    return all(met) and idle < IDLE_TARGET_PERCENT


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", help="the linux-mcp-server command, in its own environment")
    parser.add_argument("--processes", type=int, default=0, help="idle processes to add")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--idle-seconds", type=int, default=60)
    options = parser.parse_args()
    for folder in ("ops_assistant", "servers"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    with tempfile.TemporaryDirectory() as folder, extra_processes(options.processes):
        arguments = ["mcp", "status", "--config", str(write_settings(folder))]
        ours = StdioServerParameters(command=OPS_ASSISTANT, args=arguments)
        peer = StdioServerParameters(command=options.peer, env=PEER_ENVIRONMENT | {"HOME": folder})
        sys.exit(not anyio.run(measure, ours, peer, options))


if __name__ == "__main__":
    main()

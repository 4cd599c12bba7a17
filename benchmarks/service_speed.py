"""Times the service server beside linux-mcp-server, over MCP stdio on a real systemd host.

python -m benchmarks.service_speed PATH/TO/linux-mcp-server [--services 500]
"""

import argparse
import compileall
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import anyio
from mcp import StdioServerParameters

from benchmarks.status_speed import (
    PEER_ENVIRONMENT,
    START_TARGET,
    TOOL_TARGET,
    call_seconds,
    connect,
    report,
    start_seconds,
)
from tests.service.stage import YES, answering
from tests.support.program import OPS_ASSISTANT, call
from tests.support.systemd_host import CHECKOUT, SystemdHost

PAIRS = [
    ("list_services", {}, "list_services", {}),
    ("check_service_health", {"service": "app@1"}, "get_service_status", {"service_name": "app@1"}),
]
APP = "[Service]\nExecStart=/bin/sh -c 'seq -f \"request %%g served\" 200; exec sleep 9999'"


def inside(host, *arguments):
    command, *arguments = host.command(*arguments)
    return StdioServerParameters(command=command, args=arguments)


async def restart_seconds(host, rounds):
    """From the call to the verdict, with an instant yes and no time spent watching."""
    times = []
    async with host.stdio_client("service", elicitation_callback=answering(YES)) as client:
        for _ in range(rounds):
            started = time.perf_counter()
            assert (await call(client, "restart_service", service="app@1"))[
                "outcome"
            ] == "restarted"
            times.append(time.perf_counter() - started)
    return median(times)


async def measure(host, options):
    ours = inside(host, OPS_ASSISTANT, "mcp", "service")
    variables = (f"{name}={value}" for name, value in PEER_ENVIRONMENT.items())
    peer = inside(host, "env", "HOME=/root", *variables, options.peer)
    print(f"{options.services} running services. Medians in ms: ours, peer.")
    starts = [(await start_seconds(ours), await start_seconds(peer)) for _ in range(5)]
    met = [report("start to tool list", starts, START_TARGET)]
    async with connect(ours) as client, connect(peer) as other:
        for tool, arguments, peer_tool, peer_arguments in PAIRS:
            rounds = [
                (
                    await call_seconds(client, tool, arguments),
                    await call_seconds(other, peer_tool, peer_arguments),
                )
                for _ in range(options.rounds)
            ]
            met.append(report(tool, rounds, TOOL_TARGET))
    print(f"{'restart_service':20} {await restart_seconds(host, 9) * 1e3:8.1f}")
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", help="the linux-mcp-server command, in its own environment")
    parser.add_argument("--services", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=31)
    options = parser.parse_args()
    for folder in ("ops_assistant", "servers"):
        compileall.compile_dir(CHECKOUT / folder, quiet=1)
    borrow_peer = ("--private-network", f"--bind-ro={Path(options.peer).absolute().parents[1]}")
    with tempfile.TemporaryDirectory() as folder, SystemdHost(folder, borrow_peer) as host:
        host.add_unit("app@.service", APP)
        host.run("systemctl", "start", *(f"app@{n + 1}" for n in range(options.services)))
        host.write_settings(
            access={"rules": [{"who": "root", "allow": ["read", "restart"]}]},
            services={"watch_seconds": 0, "cooldown": {"within_seconds": 0}},
        )
        sys.exit(not anyio.run(measure, host, options))


if __name__ == "__main__":
    main()

"""An SRE's questions through a real MCP client, beside ripgrep, Drain3 and journalctl.

python -m benchmarks.log_speed FOLDER [--gigabytes 1] [--formats text json access] [--journal]

Each of our times is the first query of a new server. Needs `rg` on the path and `drain3`.
"""

import argparse
import asyncio
import gzip
import json
import math
import random
import shlex
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.support.program import call, stdio_client, wait_until, write_settings
from tests.support.systemd_host import SystemdHost

SECONDS_PER_GIGABYTE = 86_400
RARE, COMMON = "Quetzalcoatl", "checkout"
USERS = ["alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi", "ivan", "judy"]
ROUTINE = [
    "checkout {n} completed for user {user} in {ms} ms request_id={id}",
    "GET /api/v1/orders/{n} served from cache in {ms} ms request_id={id} peer={ip}",
    "published event order.updated to partition {ms} at offset {n} request_id={id}",
    "session {id} refreshed for user {user} from {ip}",
]
FAULTS = [
    "connection to {ip}:5432 refused after {ms} ms request_id={id}",
    "payment {n} declined for user {user}: gateway timeout request_id={id}",
    "cannot write /var/spool/shop/{n}.tmp: no space left on device",
    "upstream inventory returned a bad reply to order {n} request_id={id}",
]
# How each format writes a time, a line, and what ripgrep looks for to find its errors.
FORMATS = {
    "text": ("%Y-%m-%dT%H:%M:%S", "@.{ms:03}Z {level} [worker-{w}] shop.orders: {message}"),
    "traces": (
        "%Y-%m-%d %H:%M:%S",
        "@,{ms:03} [worker-{w}] {level} shop.Orders - {message}{trace}",
    ),
    "syslog": ("%b %e %H:%M:%S", "@ web-1 shop[{w}01]: {level} {message}"),
    "json": ("%Y-%m-%dT%H:%M:%S", '{{"time":"@.{ms:03}Z","level":"{level}","msg":{quoted}}}'),
    "access": (
        "%d/%b/%Y:%H:%M:%S",
        '{ip} - - [@ +0000] "GET /{page}/{n}?id={id} HTTP/1.1" {status} {n} "-" "Mozilla/5.0"',
    ),
}
ERRORS = dict.fromkeys(FORMATS, "ERROR|FATAL") | {"access": '" 5[0-9][0-9] '}
# How a service writes a line, and what journalctl looks for to find its errors.
JOURNALS = {
    "levels": ("{level} {message}", "error|fatal"),
    "no levels": ("{message}", "error|fatal|fail|refused|cannot"),
}
TRACE = "\njava.io.IOException: broken pipe" + "".join(
    f"\n\tat com.shop.orders.Step{depth}.run(Step{depth}.java:{depth + 40})" for depth in range(20)
)
DRAIN = """
import sys, drain3
miner = drain3.TemplateMiner()
for line in sys.stdin: miner.add_log_message(line)
"""


def make_lines(template, count):
    """One line in a hundred is an error. Where the format has traces, every fourth has one."""
    rng = random.Random(1)
    for _ in range(count):
        failed = rng.random() < 0.01
        values = {
            "n": rng.randrange(10**6),
            "ms": rng.randrange(1000),
            "user": rng.choice(USERS),
            "id": f"{rng.getrandbits(128):032x}",
            "ip": f"10.0.{rng.randrange(256)}.{rng.randrange(256)}",
        }
        message = rng.choice(FAULTS if failed else ROUTINE).format(**values)
        yield template.format(
            **values,
            message=message,
            quoted=json.dumps(message),
            level="ERROR" if failed else "INFO",
            trace=TRACE if failed and values["n"] % 4 == 0 else "",
            status=502 if failed else 200,
            page=rng.choice(["checkout", "orders", "cart", "search"]),
            w=rng.randrange(8),
        )


def write_log(path, kind, gigabytes, end):
    clock, template = FORMATS[kind]
    lines = [line + "\n" for line in make_lines(template, 100_000)]
    per_second = round(1e9 / SECONDS_PER_GIGABYTE / (sum(map(len, lines)) / len(lines) + 18))
    seconds = ["".join(lines[at : at + per_second]) for at in range(0, 99_000, per_second)]
    count = int(gigabytes * SECONDS_PER_GIGABYTE)
    with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w") as file:
        for second in range(count):
            stamp = datetime.fromtimestamp(end - count + second, UTC).strftime(clock)
            text = seconds[second % len(seconds)].replace("@", stamp)
            file.write(text.replace("id=", f"{RARE}=", 1) if second == count // 3 else text)


def peer(command, run=subprocess.run):
    def once():
        started = time.perf_counter()
        run(["sh", "-c", command], capture_output=True, check=True)
        return time.perf_counter() - started

    return min(once() for _ in range(3))


async def ours(connect, tool, **arguments):
    times = []
    for _ in range(3):
        async with connect() as client:
            await client.list_tools()
            started = time.perf_counter()
            result = await call(client, tool, **arguments)
            times.append(time.perf_counter() - started)
            children = psutil.Process().children(recursive=True)
            memory = max(peak_megabytes(it) for it in children if it.name() == "ops-assistant")
    assert result["total"], result
    assert not result["coverage"]["gaps"], result["coverage"]
    return min(times), memory


def peak_megabytes(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def report(question, measured, theirs):
    seconds, memory = measured
    figures = f"{seconds * 1000:.0f} ms | {theirs * 1000:.0f} ms | {theirs / seconds:.1f}x"
    print(f"| {question} | {figures} | {memory:.0f} MB |", flush=True)


def serving(folder, path):
    logs = {"journal": False, "sources": {"shop": {"paths": str(path)}}}
    return lambda: stdio_client(write_settings(folder, logs=logs), "logs")


async def measure_file(folder, kind, gigabytes):
    path = folder / f"{kind}.log"
    end = time.time()
    write_log(path, kind, gigabytes, end)
    recent = {"minutes": 30 + math.ceil((time.time() - end) / 60)}  # Writing the log takes time.
    connect, file, errors = serving(folder, path), shlex.quote(str(path)), shlex.quote(ERRORS[kind])
    search, drain = "search_log_by_keyword", shlex.join([sys.executable, "-c", DRAIN])
    for question, tool, arguments, command in (
        ("errors of 30 minutes", "get_recent_errors", recent, f"rg -c {errors} {file}"),
        ("newest 50", search, {"keyword": COMMON}, f"rg -i {COMMON} {file} | tail -50"),
        ("rare word", search, {"keyword": RARE.lower()}, f"rg -i {RARE} {file}"),
        ("all errors", "get_log_patterns", {"level": "error"}, f"rg {errors} {file} | {drain}"),
    )[: 4 if gigabytes <= 2 else 3]:
        report(f"{kind}: {question}", await ours(connect, tool, **arguments), peer(command))
    path.unlink()


async def measure_archives(folder):
    paths = [folder / f"old.log.{number}.gz" for number in range(1, 5)]
    for number, path in enumerate(paths):
        write_log(path, "text", 0.1, time.time() - number * SECONDS_PER_GIGABYTE / 10)
    measured = await ours(
        serving(folder, folder / "old.log"), "search_log_by_keyword", keyword=RARE
    )
    report("four gz files", measured, peer(f"rg -z -i {RARE} {shlex.join(map(str, paths))}"))
    for path in paths:
        path.unlink()


def fill_journal(host, template, entries=500_000):
    lines = [RARE, *make_lines(template, entries - 1), ""]
    host.write("/srv/lines", "\n".join(lines))
    host.write("/etc/systemd/journald.conf", "[Journal]\nRateLimitBurst=0\nStorage=persistent\n")
    host.run("systemctl", "restart", "systemd-journald")
    host.run("journalctl", "--flush")
    host.add_unit("shop.service", "[Service]\nExecStart=tail -n +1 -f /srv/lines\n")
    host.run("systemctl", "start", "shop")
    count = "journalctl --quiet --output=cat _SYSTEMD_UNIT=shop.service | wc -l"
    wait_until(lambda: int(host.run("sh", "-c", count).stdout) == entries, 600)


async def measure_journal(folder, kind):
    template, errors = JOURNALS[kind]
    with TemporaryDirectory(dir=folder) as root, SystemdHost(root) as host:
        fill_journal(host, template)
        search, grep = "search_log_by_keyword", "journalctl --case-sensitive=no --grep"
        for question, tool, arguments, command in (
            ("errors of 30 minutes", "get_recent_errors", {}, f"{grep} '{errors}' -S -30m"),
            ("newest 50", search, {"keyword": COMMON}, f"{grep} {COMMON} -n 50"),
            ("rare word", search, {"keyword": RARE}, f"{grep} {RARE}"),
        ):
            measured = await ours(lambda: host.stdio_client("logs"), tool, **arguments)
            theirs = peer(command, lambda shell, **_: host.run(*shell))
            report(f"journal, {kind}: {question}", measured, theirs)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="an empty folder with room for the logs")
    parser.add_argument("--gigabytes", type=float, default=1)
    parser.add_argument("--formats", nargs="*", default=[*FORMATS, "gz"])
    parser.add_argument("--journal", action="store_true", help="needs root and systemd-nspawn")
    options = parser.parse_args()
    folder = options.folder.absolute()
    print("| Question | Ours | Peer | Speed | Peak memory |\n|---|---|---|---|---|")
    for kind in options.formats:
        if kind == "gz":
            await measure_archives(folder)
        else:
            await measure_file(folder, kind, options.gigabytes)
    for kind in JOURNALS if options.journal else ():
        await measure_journal(folder, kind)


if __name__ == "__main__":
    asyncio.run(main())

"""Feeds damaged and outsized input to the parsers: no crash, and no input that takes long.

python -m benchmarks.fuzz [--cases 3000] [--seed 1] [PARSER...]

Inputs are real samples, spliced, cut, given odd numbers and repeated up to the longest input that
each parser can get. Times are processor time.
"""

import argparse
import asyncio
import logging
import random
import re
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from mcp import Client

from ops_assistant.planners.builtin import periods, routing
from ops_common.errors import UserError
from ops_common.identity import Caller, os_account
from ops_common.logging import configure_logging
from ops_common.server import Server
from ops_common.settings import load_settings
from ops_logs.arguments import read_window
from ops_logs.tools import register
from tests.support.program import call, write_settings

ROOT = Path(__file__).parents[1]
ODD = [
    *("0", "00", "13", "24", "31", "60", "99", "0000", "9999", "-1", "9" * 20, "1e999", "NaN", "²"),
    *("٣", "İ", "ſ", "\0", "\r", "\n", "\t", " ", "\x1b[31m", "\ufeff", "\u2028", "😀", "null"),
    *"\"'`\\[]{}()<>:.,=-+*&!%@#/",
]
QUESTIONS = [
    *("why is api failing?", "restart api because it hangs", "could you please restart the api"),
    *("search the logs for timeout in api", "find 'disk full' in the logs", "look for oom"),
    *("errors in api over the last two hours", "/errors api 30m", "/search x", "/restart api now"),
    *("restart api on web-1, web-2 and db-*", "which hosts have role=web and full disks?"),
    *("为什么api挂了", "请帮我重启一下api服务", "搜索日志里包含超时的记录", "最近二十五分钟的错误"),
]
PERIODS = ["30m", "half an hour", "the last 1.5 days", "yesterday", "十五个小时", "502s", "2 weeks"]
TIMES = ["15m", "1h 30m ago", "now", "2026-03-01T14:30:00.5+01:00", "0001-01-01", "2026-W09-7"]
HOSTS = {"web-1": "web-1", "web-2": "web-2", "db-1": "db-1", "prod": "env=prod"}


def damaged(dice, samples, longest):
    pieces = re.findall(r"\d+|[A-Za-z]+|.", dice.choice(samples), re.DOTALL)
    for _ in range(dice.randint(0, 4)):
        start = dice.randrange(len(pieces) + 1)
        span = slice(start, start + dice.choice([1, 1, 2, 3, 8]))
        match dice.randrange(6):
            case 0 | 1:
                pieces[start : start + dice.randint(0, 1)] = [dice.choice(ODD)]
            case 2:
                pieces = [
                    dice.choice(ODD) if p.isdigit() and dice.random() < 0.3 else p for p in pieces
                ]
            case 3:
                pieces[span] = dice.choice([[], [" ", dice.choice(samples), " "]])
            case _:
                part = "".join(pieces[span]) or " "
                pieces[span] = [part * (dice.choice([50, longest * 9 // 10]) // len(part))]
    return "".join(pieces)[:longest]


def route(question):
    routing.possible_hosts(question)
    routing.may_name_a_service(question)
    for order in routing.route(question, ["api"], HOSTS):
        order.calls()


def read_settings(text):
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(text)
        file.flush()
        load_settings(Path(file.name))


def read_log(text):
    async def read(config):
        server = Server(load_settings(config), owner=Caller(os_account(), via="stdio"))
        register(server)
        async with Client(server) as client:
            await call(client, "get_recent_errors")
            await call(client, "get_log_patterns")
            found = await call(client, "search_log_by_keyword", keyword="e", since="2020-01-01")
            for match in found["matches"][:1]:
                await call(client, "get_log_context", ref=match["ref"])

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "app.log").write_bytes(text.encode().replace("²".encode(), b"\xff"))
        logs = {"journal": False, "sources": {"app": {"paths": "app.log"}}}
        asyncio.run(read(write_settings(folder, logs=logs)))


def log_file(dice):
    """Mostly one format, as a real file is."""
    records = re.split(r"(?m)^== .*\n", (ROOT / "tests/logs/samples.txt").read_text())[1:]
    usual = dice.choice(records)
    return usual * 5 + "\n".join(
        damaged(dice, [usual if dice.random() < 0.8 else dice.choice(records)], 20_000)
        for _ in range(30)
    )


def settings_file(dice):
    return damaged(dice, [path.read_text() for path in sorted(ROOT.glob("config/h*.yaml"))], 5000)


# Each parser, its inputs, its share of the cases, and the seconds that one may take.
PARSERS = {
    "question": (route, lambda dice: damaged(dice, QUESTIONS, 8000), 1, 0.1),
    "period": (periods.split_period, lambda dice: damaged(dice, PERIODS, 8000), 1, 0.1),
    "time": (lambda text: read_window(text, ""), lambda dice: damaged(dice, TIMES, 8000), 1, 0.1),
    "settings": (read_settings, settings_file, 1 / 3, 2),
    "log": (read_log, log_file, 1 / 20, 2),
}


def trials(name, cases, seed):
    """Each input, the seconds that it took, and the crash that it caused."""
    parse, make, share, _ = PARSERS[name]
    dice = random.Random(seed)
    for _ in range(round(cases * share)):
        text, crash, started = make(dice), None, time.process_time()
        try:
            with suppress(UserError):
                parse(text)
        except Exception as error:  # noqa: BLE001
            crash = error
        yield text, time.process_time() - started, crash


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", default=list(PARSERS))
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    configure_logging(logging.ERROR)
    failures = 0
    for name in options.parsers:
        results = list(trials(name, options.cases, options.seed))
        bad = [each for each in results if each[2] or each[1] > PARSERS[name][3]]
        slowest = max(seconds for _, seconds, _ in results) * 1000
        print(f"{name:10}{len(results):6} inputs, slowest {slowest:5.0f} ms, {len(bad)} failed")
        for text, seconds, crash in sorted(bad, key=lambda each: (not each[2], -each[1]))[:8]:
            print(f"  {seconds:.2f} s, {crash!r:.200}, {len(text)} characters: {text[:100]!r}")
        failures += len(bad)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()

"""Skipping blocks, lines and stretches of a file gives what reading all of it gives."""

import re
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ops_common.settings.logs import LogSource
from ops_logs.keywords import Keyword
from ops_logs.levels import Level
from ops_logs.needles import level_needle
from ops_logs.records import assemble
from ops_logs.scan import Scan
from ops_logs.sources import SourceFiles
from ops_logs.spans import WholeFile

START = 1_773_000_000
FORMATS = [
    "%Y-%m-%d %H:%M:%S {}",
    "%b %d %H:%M:%S web-1 shop[7]: {}",
    "%Y-%m-%dT%H:%M:%S.000000001Z stdout F {}",
]
MESSAGES = [
    *("INFO served order", "INFO 0 errors", "WARN slow order", "ERROR lost order", "it failed"),
    *('"GET /order HTTP/1.1" 503 1', "E tag: no order", '{"level":50,"msg":"order"}'),
    'ERROR lost\nTraceback (most recent call last):\n  File "order.py", line 1\nKeyError: 1',
    "FATAL down\njava.io.IOException: order\n\tat a.B.c(B.java:1)",
    "ERROR x\nTypeError: y\n    at a (a.js:1)\n    at order (b.js:2)\n  at c\nCaused by: z\n\tat d",
]


def stamped(form, seconds, message):
    form = datetime.fromtimestamp(seconds, UTC).strftime(form)
    first, *rest = message.split("\n")
    rest = rest if re.match(r"\S+ \S+ \{", form) else map(form.format, rest)
    return "\n".join([form.format(first), *rest]) + "\n"


@settings(max_examples=40)
@given(
    form=st.sampled_from(FORMATS),
    messages=st.lists(st.sampled_from(MESSAGES), min_size=1, max_size=9),
    step_back=st.tuples(st.integers(0, 999), st.sampled_from([0, 30, 3600, 20_000])),
    window=st.tuples(st.integers(-20_000, 30_000), st.integers(0, 9_000)),
    question=st.sampled_from(["order", "keyerror", Level.WARNING, Level.ERROR, Level.CRITICAL]),
)
def test_same_records(tmp_path_factory, form, messages, step_back, window, question):
    times = [START + 30 * n - step_back[1] * (n >= step_back[0]) for n in range(1000)]
    path = Path(tmp_path_factory.mktemp("log"), "app.log")
    path.write_text(
        "".join(stamped(form, t, messages[n % len(messages)]) for n, t in enumerate(times))
    )
    scan = Scan(60, START + window[0], START + sum(window))
    if isinstance(question, Level):
        scan.least, scan.needle, word = question, level_needle(question), b""
    else:
        scan.needle, word = Keyword(question, regex=False).needle, question.encode()
    fast = []

    with ExitStack() as closing:
        closing.enter_context(patch("ops_logs.logfile.BLOCK_BYTES", 700))
        closing.enter_context(patch("ops_logs.spans._EDGE_BYTES", 1000))
        (file,) = SourceFiles("app", LogSource(paths=(path,), timezone="UTC"), closing).files
        file.clock.written = max(times)
        scan.run([WholeFile(file, float("inf"), thorough=False)], fast.extend)
        naive = list(assemble(map(file.layout.read, path.read_bytes().splitlines())))

    def wanted(records):
        return sorted(
            (record.time, record.level, record.text)
            for record in records
            if scan.since <= record.time <= scan.until and record.level >= scan.least
            if word in record.text.lower()
        )

    assert wanted(fast) == wanted(naive)


@pytest.mark.anyio
async def test_the_newest_hits_of_a_large_file_whose_clock_was_stepped_back(logs):
    times = [START + n - 3600 * (n >= 79_000) for n in range(80_000)]
    logs.write(
        "".join(stamped(FORMATS[0], t, f"INFO hit {'.' * 90}") for t in times), written=max(times)
    )

    found = await logs.search("hit", lines=3)

    newest = [datetime.fromisoformat(match["time"]).timestamp() for match in found["matches"]]
    assert newest == sorted(times)[:-4:-1]
    assert not found["total_is_exact"]

import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner
from mcp import Client

from ops_assistant.cli.audit import audit as audit_command
from ops_assistant.cli.mcp import build_server
from ops_common.errors import UserError
from ops_common.identity import Caller, os_account
from ops_common.settings import load_settings
from ops_service_mgmt.gate import audit, database
from tests.support.program import run, write_settings

COUNT = 1200


def event(number):
    return audit.Event(
        time=1_700_000_000 + number * 60,
        event="denied" if number % 2 else "asked",
        host="web-1",
        service=f"api-{number % 3}",
        action="restart",
        requester="alice",
        user="bob" if number == 7 else "alice",
        via="web",
        reason="测试",
        message=f"step {number}\n\x1b[2J",
    )


@pytest.fixture
def config(tmp_path):
    return write_settings(tmp_path)


@pytest.fixture
def record(config):
    record = database.Database(load_settings(config))
    with record.writing() as db:
        for number in range(1, COUNT + 1):
            audit.append(db, event(number))
    return record


def change(record, script):
    with closing(sqlite3.connect(record.path)) as db:
        db.executescript(script)


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("UPDATE audit SET entry = replace(entry, 'bob', 'eve')", "entry 7 was edited"),
        ("UPDATE audit SET entry = x'ff00' WHERE number = 900", "entry 900 was edited"),
        ("UPDATE audit SET hash = 'x' WHERE number = 1200", "entry 1200 was edited"),
        ("DELETE FROM audit WHERE number = 1", "entry 1 was removed"),
        ("DELETE FROM audit WHERE number = 501", "entry 501 was removed"),
        ("DELETE FROM audit WHERE number > 1198", "entry 1199 and all after it were removed"),
        ("DELETE FROM audit", "entry 1 and all after it were removed"),
        ("DELETE FROM audit_head", "head was removed"),
        ("UPDATE audit_head SET hash = 'x'", "rewritten"),
        ("UPDATE audit_head SET number = 5", "rewritten"),
    ],
)
def test_verify_finds_an_edited_or_removed_entry(record, script, finding):
    assert audit.verify(record)[0] == COUNT
    change(record, script)
    with pytest.raises(UserError, match=finding):
        audit.verify(record)


def test_new_entries_do_not_cover_up_a_removed_end(record):
    change(record, "DELETE FROM audit WHERE number = 1200")
    with record.writing() as db:
        audit.append(db, event(1))
    with pytest.raises(UserError, match="entry 1200 was removed"):
        audit.verify(record)


def test_only_a_hash_kept_elsewhere_shows_a_careful_cut(record, config):
    known = run("audit", "--config", str(config), "verify").stdout.split()[-1]
    change(
        record,
        "DELETE FROM audit WHERE number > 10;"
        "UPDATE audit_head SET (number, hash) = (SELECT number, hash FROM audit WHERE number = 10)",
    )
    assert audit.verify(record)[0] == 10
    found = run("audit", "verify", "--hash", known, config=config)
    assert (found.returncode, "rewritten or cut" in found.stderr) == (1, True)


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ([], range(1, COUNT + 1)),
        (["--user=bob"], [7]),
        (["--service=api-0.service", "--event=asked"], range(6, COUNT + 1, 6)),
        (["--since=2023-11-14T22:15:00Z", "--until=2023-11-14T23:17:00+01:00"], [2, 3]),
        (["--since=2h"], []),
    ],
)
def test_the_command_filters_and_exports(record, config, options, numbers, monkeypatch):
    monkeypatch.setattr("ops_assistant.cli.audit.configure_logging", lambda level: None)
    done = CliRunner().invoke(audit_command, [f"--config={config}", "--json", *options])
    assert done.exit_code == 0, done.output
    assert [json.loads(line)["number"] for line in done.stdout.splitlines()] == list(numbers)


def test_an_entry_is_one_harmless_line_on_a_terminal(record, config):
    [line] = run("audit", "--user=bob", config=config).stdout.splitlines()
    assert line.isprintable()
    assert "bob (web): step 7" in line


def test_an_older_file_is_migrated_and_a_newer_one_refused(record, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, ("CREATE TABLE added (a)",)])
        with record.reading() as db:
            assert db.execute("SELECT * FROM added").fetchall() == []
        assert audit.verify(record)[0] == COUNT
    with pytest.raises(UserError, match="A newer ops-assistant"):
        audit.verify(record)


def test_the_record_is_private(record):
    assert record.path.stat().st_mode & 0o077 == 0


async def test_hosts_that_share_a_record_each_show_their_own_part(config, record):
    with record.writing() as db:
        audit.append(db, event(0).model_copy(update={"host": "db-1"}))
    server = build_server(load_settings(config), ["service"], owner=Caller(os_account(), "test"))
    async with Client(server) as client:
        page = (await client.call_tool("read_audit", {"limit": 1})).structured_content
    assert [(it["host"], it["number"]) for it in page["entries"]] == [("web-1", COUNT)]

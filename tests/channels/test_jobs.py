"""Stored work and the triage of alerts, with two hubs on one database."""

import asyncio
from contextlib import closing

import pytest
from pydantic import BaseModel

from ops_assistant.accounts import users
from ops_assistant.jobs import Jobs, Queue
from ops_assistant.store import alerts, jobs
from ops_assistant.store.database import Database
from ops_common.settings import Settings

pytestmark = pytest.mark.anyio


class Count(BaseModel):
    number: int


@pytest.fixture
def databases(database_url, tmp_path):
    settings = Settings(database_url=database_url, state_dir=tmp_path)
    with closing(Database(settings)) as one, closing(Database(settings)) as other:
        yield one, other


async def test_a_job_that_reaches_two_hubs_runs_once(databases):
    done = asyncio.Queue()
    one, other = map(Jobs, databases)
    queues = [
        Queue(each, "n", Count, lambda body, _: done.put(body.number)) for each in (one, other)
    ]
    async with one.running(), other.running():
        for queue in queues * 2:
            await asyncio.gather(*(queue.add(n, Count(number=n)) for n in range(30)))
        await queues[0].add("last", Count(number=30))
        assert sorted([await done.get() for _ in range(31)]) == list(range(31))
    assert done.empty()


async def test_another_hub_goes_on_from_the_checkpoint(databases):
    seen = asyncio.Queue()

    async def advance(body, checkpoint):
        body.number += 1
        await checkpoint()
        await seen.put(body.number)
        await asyncio.Event().wait()

    for expected, hub in enumerate(map(Jobs, databases), start=1):
        queue = Queue(hub, "n", Count, advance)
        async with hub.running():
            await queue.add("key", Count(number=0))
            assert await seen.get() == expected


async def test_work_goes_on_once_when_it_cannot_be_stored(databases):
    await databases[0].run(lambda db: db.exec_driver_sql("DROP TABLE jobs"))
    done, hub = asyncio.Queue(), Jobs(databases[0])
    queue = Queue(hub, "n", Count, lambda body, _: done.put(body.number))
    async with hub.running():
        for number in (1, 1, 2):
            await queue.add(number, Count(number=number))
        assert [await done.get(), await done.get()] == [1, 2]


async def test_a_lease_keeps_others_off_until_it_runs_out(databases, monkeypatch):
    one, other = databases
    await one.run(jobs.add, [jobs.Job("n", "key", "{}")])
    (job,) = await one.run(jobs.claim, ["n"], [])
    now = jobs.time.time()
    monkeypatch.setattr(jobs.time, "time", lambda: now + 0.9 * jobs.LEASE_SECONDS)
    assert not await one.run(jobs.claim, ["n"], [job.id])
    monkeypatch.setattr(jobs.time, "time", lambda: now + 1.5 * jobs.LEASE_SECONDS)
    assert not await other.run(jobs.claim, ["n"], [])
    monkeypatch.setattr(jobs.time, "time", lambda: now + 2 * jobs.LEASE_SECONDS)
    assert [again.attempts for again in await other.run(jobs.claim, ["n"], [])] == [2]


async def test_racing_notifications_keep_the_limit_and_every_alert(databases):
    def notify(database, first, resolved_at=None):
        sent = [
            alerts.Alert(f"a{n}", "Down", "web-1", f"s{n}", "", "", 0, resolved_at)
            for n in range(first, first + 10)
        ]
        return database.run(alerts.record, "monitor", sent, {"web-1"}, 3)

    await databases[0].run(users.ensure, "monitor")
    await asyncio.gather(*(notify(each, first) for first in (0, 5, 10) for each in databases))
    await asyncio.gather(*(notify(each, first, 1) for first in (0, 10) for each in databases))
    found = await databases[0].run(alerts.newest, float("inf"), 50)
    assert sorted((each.skipped or "", len(each.alerts)) for each in found) == [
        *[("", 1)] * 3,
        ("storm", 17),
    ]
    assert all(each.resolved_at for each in found)


async def test_a_resolved_alert_that_is_back_after_a_while_is_new(databases, monkeypatch):
    async def notify(resolved_at):
        sent = alerts.Alert("a", "Down", "web-1", "api", "", "", 0, resolved_at)
        return (await databases[0].run(alerts.record, "monitor", [sent], {"web-1"}, 3)).firing

    now = alerts.time.time()
    assert [await notify(None), await notify(now), await notify(None)] == [1, 0, 0]
    monkeypatch.setattr(alerts.time, "time", lambda: now + 2 * alerts.WINDOW_SECONDS)
    assert [await notify(None), await notify(None)] == [1, 0]

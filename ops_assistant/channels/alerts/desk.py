"""Takes alerts in, investigates them, and keeps chat up to date."""

import asyncio
import time
from collections.abc import Sequence
from weakref import WeakValueDictionary

import structlog
from pydantic import BaseModel
from sqlalchemy import Connection

from ops_assistant.agent.events import TurnEnded
from ops_assistant.channels.alerts import wording
from ops_assistant.channels.alerts.payloads import Notification, alert_from
from ops_assistant.channels.chat.courier import Courier, LiveMessage, Sent
from ops_assistant.channels.chat.platform import Place, RefusedError
from ops_assistant.channels.chat.wording import answer
from ops_assistant.hub import Hub
from ops_assistant.jobs import Checkpoint, Jobs, Queue
from ops_assistant.store import alerts as stored
from ops_assistant.store import jobs as stored_jobs
from ops_assistant.store.alerts import Changes, Investigation, Report
from ops_common.access import Request
from ops_common.identity import Caller

# However many notifications touch an investigation, its message is edited once in this time.
REDRAW_SECONDS = 5
# A host that raises alerts may have little to spare.
DIAGNOSES_AT_ONCE = 5

log = structlog.get_logger()


class InvestigationRef(BaseModel):
    investigation_id: str


class Opening(InvestigationRef):
    caller: Caller


class Post(Sent):
    resolution_told: bool = False


class AlertDesk:
    def __init__(self, hub: Hub, jobs: Jobs, couriers: Sequence[Courier]) -> None:
        self._hub = hub
        self._jobs = jobs
        self._couriers = couriers
        self._openings = Queue(jobs, "investigate", Opening, self._investigate)
        self._redraws = Queue(jobs, "redraw-alert", InvestigationRef, self._redraw)
        self._diagnosing = asyncio.Semaphore(DIAGNOSES_AT_ONCE)
        self._posting: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def take(self, caller: Caller, notification: Notification) -> Changes:
        """Returns once the alerts, and the work that they call for, are stored."""
        access = self._hub.access
        if not (hosts := access.hosts_allowing(caller, "read", self._hub.fleet.hosts)):
            access.require(Request(caller, "read", self._hub.settings.host_name))
        changes = await self._hub.database.run(self._store, caller, notification, hosts)
        self._jobs.wake()
        return changes

    def _store(
        self, db: Connection, caller: Caller, notification: Notification, hosts: set[str]
    ) -> Changes:
        settings = self._hub.settings
        alerts = [alert_from(sent, caller.user, settings, hosts) for sent in notification.alerts]
        changes = stored.record(db, caller.user, alerts, hosts, settings.alerts.max_investigations)
        openings = [Opening(investigation_id=each, caller=caller) for each in changes.opened]
        stored_jobs.add(db, [self._openings.job(each.investigation_id, each) for each in openings])
        # A second past the period's end, so that a write from its last moment is seen.
        due_at = (time.time() // REDRAW_SECONDS + 1) * REDRAW_SECONDS + 1
        redraws = [
            self._redraws.job((each, due_at), InvestigationRef(investigation_id=each))
            for each in changes.touched
        ]
        stored_jobs.add(db, redraws, due_at)
        return changes

    async def _investigate(self, opening: Opening, _: Checkpoint) -> None:
        investigation = await self._load(opening)
        if not (investigation.skipped or investigation.report):
            async with self._diagnosing:
                report = await self._diagnose(
                    opening.caller, investigation.host, investigation.service
                )
            await self._hub.database.run(stored.set_report, investigation.id, report)
        await asyncio.gather(
            *(self._tell(each, opening, may_start=True) for each in self._couriers)
        )

    async def _redraw(self, ref: InvestigationRef, _: Checkpoint) -> None:
        await asyncio.gather(*(self._tell(each, ref, may_start=False) for each in self._couriers))

    async def _diagnose(self, caller: Caller, host: str | None, service: str | None) -> Report:
        # A slash command reaches no model, and nothing of the alert but checked names is in it.
        entries = await self._hub.conversations.ask(caller, f"/why {service or ''} on {host}")
        events = [entry.event async for entry in entries]
        ended = events[-1]
        assert isinstance(ended, TurnEnded)
        if service and not ended.findings:  # A label such as `job` often names no service.
            return await self._diagnose(caller, host, None)
        return Report(answer=answer(events, ended), findings=ended.findings, whole_host=not service)

    async def _tell(self, courier: Courier, ref: InvestigationRef, *, may_start: bool) -> None:
        platform = courier.platform
        if platform.alerts_channel is None:
            return
        key = ref.investigation_id, platform.name
        async with self._posting.setdefault(key, asyncio.Lock()):
            if known := await self._hub.database.run(stored.post, *key):
                post = Post.model_validate_json(known)
            elif may_start:
                post = Post(place=Place(channel=platform.alerts_channel))
            else:
                return  # The first message is still to come, and will have the news.
            try:
                await self._draw(courier, ref, post)
            except RefusedError as error:
                log.error("chat refused an alert", platform=platform.name, problem=str(error))

    async def _draw(self, courier: Courier, ref: InvestigationRef, post: Post) -> None:
        async def save() -> None:
            key = ref.investigation_id, courier.platform.name
            await self._hub.database.run(stored.set_post, *key, post.model_dump_json())

        is_first = not post.message_ids
        message = wording.post(investigation := await self._load(ref))
        await LiveMessage(courier, post, save).show(message.markdown, message.buttons)
        # News that came meanwhile found no message to edit.
        if is_first and await self._load(ref) != investigation:
            await self._draw(courier, ref, post)
        if investigation.resolved_at and not post.resolution_told:
            await LiveMessage(courier, Sent(place=post.thread)).show(
                wording.resolution(investigation)
            )
            post.resolution_told = True
            await save()

    async def _load(self, ref: InvestigationRef) -> Investigation:
        return await self._hub.database.run(stored.load, ref.investigation_id)

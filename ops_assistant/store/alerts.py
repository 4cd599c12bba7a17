"""Queries on alerts, and on the investigations that gather them."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from ops_assistant.store.tables import alert_posts, alerts, investigations, users
from ops_common.results import Finding

WINDOW_SECONDS = 5 * 60
KEEP_SECONDS = 30 * 24 * 60 * 60
URGENCY = {"critical": 0, "page": 0, "error": 1, "warning": 2}

Skipped = Literal["storm", "unknown_host"]
Subject = tuple[str | None, str | None, Skipped | None]
"""A host and a service, or why the alerts are only listed."""


@dataclass(frozen=True)
class Alert:
    id: str
    name: str
    host: str
    service: str | None
    severity: str
    summary: str
    started_at: float
    resolved_at: float | None


class Report(BaseModel):
    answer: str
    """Markdown."""
    findings: tuple[Finding, ...]
    whole_host: bool


@dataclass(frozen=True)
class Investigation:
    id: str
    sender: str
    host: str | None
    service: str | None
    skipped: Skipped | None
    created_at: float
    resolved_at: float | None
    report: Report | None
    alerts: list[Alert]


@dataclass
class Changes:
    opened: list[str] = field(default_factory=list)
    touched: set[str] = field(default_factory=set)
    """Earlier investigations that gained an alert or a resolution."""
    firing: int = 0
    resolved: int = 0


def record(
    db: Connection, sender: str, sent: Sequence[Alert], hosts: Collection[str], limit: int
) -> Changes:
    """Drop the repeats, and give each new alert to an investigation."""
    # One sender's notifications take turns, on every hub, so the limit holds.
    db.execute(update(users).where(users.c.name == sender).values(name=sender))
    by_id = {alert.id: alert for alert in sent}
    _retire(db, [alert.id for alert in sent if not alert.resolved_at])
    known = {row.id: row for row in db.execute(select(alerts).where(alerts.c.id.in_(by_id)))}
    new = [alert for alert in by_id.values() if alert.id not in known]
    ended = [row for row in known.values() if by_id[row.id].resolved_at and not row.resolved_at]
    changes = Changes(touched={row.investigation_id for row in ended}, resolved=len(ended))
    if ended:
        ids = [row.id for row in ended]
        db.execute(update(alerts).where(alerts.c.id.in_(ids)).values(resolved_at=time.time()))
    if new:
        _forget_old(db)
        triage = _Triage(db, sender, hosts, limit, changes)
        rows = [
            vars(alert) | {"investigation_id": None if alert.resolved_at else triage.assign(alert)}
            for alert in sorted(new, key=_urgency)
        ]
        db.execute(insert(alerts), rows)
    firing = select(alerts.c.id).where(
        alerts.c.investigation_id == investigations.c.id, alerts.c.resolved_at.is_(None)
    )
    over = investigations.c.id.in_(changes.touched) & ~firing.exists()
    db.execute(update(investigations).where(over).values(resolved_at=time.time()))
    return changes


class _Triage:
    def __init__(
        self, db: Connection, sender: str, hosts: Collection[str], limit: int, changes: Changes
    ) -> None:
        lately = investigations.c.created_at > time.time() - WINDOW_SECONDS
        rows = db.execute(select(investigations).where(lately, investigations.c.sender == sender))
        recent = rows.all()
        self._open: dict[Subject, str] = {
            (row.host, row.service, row.skipped): row.id for row in recent if not row.resolved_at
        }
        self._room = limit - sum(row.skipped is None for row in recent)
        self._db, self._sender, self._hosts, self._changes = db, sender, hosts, changes

    def assign(self, alert: Alert) -> str:
        self._changes.firing += 1
        subject: Subject = (alert.host, alert.service, None)
        if alert.host not in self._hosts:
            subject = (None, None, "unknown_host")
        elif subject not in self._open and self._room <= 0:
            subject = (None, None, "storm")
        if subject not in self._open:
            self._start(subject)
        elif self._open[subject] not in self._changes.opened:
            self._changes.touched.add(self._open[subject])
        return self._open[subject]

    def _start(self, subject: Subject) -> None:
        host, service, skipped = subject
        new_id = self._open[subject] = token_hex(12)
        self._room -= skipped is None
        self._changes.opened.append(new_id)
        self._db.execute(
            insert(investigations).values(
                id=new_id,
                sender=self._sender,
                host=host,
                service=service,
                skipped=skipped,
                created_at=time.time(),
            )
        )


def load(db: Connection, investigation_id: str) -> Investigation:
    return _load(db, investigations.c.id == investigation_id, 1)[0]


def newest(db: Connection, before: float, limit: int) -> list[Investigation]:
    return _load(db, investigations.c.created_at < before, limit)


def set_report(db: Connection, investigation_id: str, report: Report) -> None:
    wanted = investigations.c.id == investigation_id
    db.execute(update(investigations).where(wanted).values(report=report.model_dump_json()))


def post(db: Connection, investigation_id: str, platform: str) -> str | None:
    """Where the investigation stands in chat, as JSON."""
    sent: str | None = db.scalar(
        select(alert_posts.c.sent).where(_post(investigation_id, platform))
    )
    return sent


def set_post(db: Connection, investigation_id: str, platform: str, sent: str) -> None:
    db.execute(delete(alert_posts).where(_post(investigation_id, platform)))
    row = {"investigation_id": investigation_id, "platform": platform, "sent": sent}
    db.execute(insert(alert_posts), row)


def _post(investigation_id: str, platform: str) -> ColumnElement[bool]:
    return (alert_posts.c.investigation_id == investigation_id) & (
        alert_posts.c.platform == platform
    )


def _load(db: Connection, wanted: ColumnElement[bool], limit: int) -> list[Investigation]:
    query = select(investigations).where(wanted).order_by(investigations.c.created_at.desc())
    rows = db.execute(query.limit(limit)).mappings().all()
    members = defaultdict(list)
    among = alerts.c.investigation_id.in_([row["id"] for row in rows])
    for found in db.execute(select(alerts).where(among)).mappings():
        columns = dict(found)
        members[columns.pop("investigation_id")].append(Alert(**columns))
    return [
        Investigation(
            **{name: value for name, value in row.items() if name != "report"},
            report=Report.model_validate_json(row["report"]) if row["report"] else None,
            alerts=sorted(members[row["id"]], key=_urgency),
        )
        for row in rows
    ]


def _urgency(alert: Alert) -> tuple[bool, int, float, str, str]:
    rank = URGENCY.get(alert.severity, len(URGENCY))
    return bool(alert.resolved_at), rank, alert.started_at, alert.name, alert.service or ""


def _retire(db: Connection, firing: Sequence[str]) -> None:
    """Free the ids of alerts that are back, as after an outage of the link to Prometheus.

    Soon after its resolution, a firing alert is only a delivery that came late.
    """
    back = alerts.c.id.in_(firing) & (alerts.c.resolved_at < time.time() - WINDOW_SECONDS)
    db.execute(update(alerts).where(back).values(id=alerts.c.id + token_hex(4)))


def _forget_old(db: Connection) -> None:
    long_ago = time.time() - KEEP_SECONDS
    db.execute(delete(investigations).where(investigations.c.created_at < long_ago))
    db.execute(delete(alerts).where(alerts.c.resolved_at < long_ago))

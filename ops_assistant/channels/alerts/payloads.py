"""A notification of Alertmanager's or Grafana's, as alerts about a host and a service."""

import re
import time
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from ops_assistant.jobs import key_of
from ops_assistant.store.alerts import Alert
from ops_common.redaction import mask
from ops_common.settings import Settings
from ops_common.text import clip, one_line
from ops_common.units import short_name

MAX_ALERTS = 10_000
NAME_CHARACTERS = 120
SUMMARY_CHARACTERS = 300
LOOPBACK = ("localhost", "127.0.0.1", "::1")

_ADDRESS = re.compile(r"(?:\w+://)?(?:[^/@]*@)?(?:\[([^\]]*)\]|([^:/]*))(?::\d+)?(?:/.*)?")
_SERVICE_NAME = re.compile(r"\w[\w.@:\\-]{0,200}")

# Listing every fault of a large body would take hundreds of times its size.
Labels = Annotated[dict[str, str], Field(fail_fast=True)]


class SentAlert(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    status: Literal["firing", "resolved"]
    labels: Labels
    annotations: Labels | None = None
    starts_at: AwareDatetime = Field(alias="startsAt")
    fingerprint: str = ""


class Notification(BaseModel):
    alerts: list[SentAlert] = Field(max_length=MAX_ALERTS, fail_fast=True)
    truncated: int = Field(default=0, alias="truncatedAlerts")


def alert_from(sent: SentAlert, sender: str, settings: Settings, hosts: Collection[str]) -> Alert:
    labels = sent.labels
    summary = _first(sent.annotations or {}, ("summary", "description", "message"))
    return Alert(
        id=key_of(sender, sent.fingerprint, sorted(labels.items()), sent.starts_at.timestamp()),
        name=_short(labels.get("alertname") or "Unnamed alert", NAME_CHARACTERS),
        host=_short(_host(labels, settings, hosts), NAME_CHARACTERS),
        service=_service(labels, settings),
        severity=_short(labels.get("severity", ""), NAME_CHARACTERS).lower(),
        summary=_short(summary, SUMMARY_CHARACTERS),
        started_at=sent.starts_at.timestamp(),
        resolved_at=time.time() if sent.status == "resolved" else None,
    )


def _host(labels: Mapping[str, str], settings: Settings, hosts: Collection[str]) -> str:
    value = _first(labels, settings.alerts.host_labels)[:1000]
    address = _ADDRESS.fullmatch(value)
    name = (address[1] or address[2]) if address else value
    if mapped := settings.alerts.hosts.get(name):
        return mapped
    if not name or name in LOOPBACK:
        return settings.host_name
    exact = [host for host in hosts if host.lower() == name.lower()]
    alike = exact or [host for host in hosts if _differ_by_domain(host.lower(), name.lower())]
    return alike[0] if len(alike) == 1 else name


def _differ_by_domain(one: str, other: str) -> bool:
    return one.partition(".")[0] == other or other.partition(".")[0] == one


def _service(labels: Mapping[str, str], settings: Settings) -> str | None:
    value = _first(labels, settings.alerts.service_labels)
    name = settings.alerts.services.get(value, value)
    return short_name(name) if _SERVICE_NAME.fullmatch(name) else None


def _first(values: Mapping[str, str], names: Iterable[str]) -> str:
    return next(filter(None, map(values.get, names)), "")


def _short(text: str, characters: int) -> str:
    # Masked before the last cut, which could leave half of a secret unrecognised.
    return clip(one_line(mask(text[: 10 * characters])), characters)

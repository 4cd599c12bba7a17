"""The hosts of a fleet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ops_assistant.fleet.connection import Connection


@dataclass(frozen=True)
class Host:
    name: str
    labels: Mapping[str, str]
    connections: Sequence[Connection]

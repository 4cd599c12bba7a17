"""Whether what the settings point to answers."""

import asyncio
from collections.abc import Iterator

from ops_assistant.deployment.layout import parts_for, with_installed_servers
from ops_assistant.doctor.patient import Patient
from ops_assistant.doctor.verdicts import Verdict, fault, ok
from ops_assistant.fleet.connection import Connection
from ops_assistant.fleet.listed import listed_connections
from ops_assistant.hub_key import load_hub_key
from ops_common.errors import UserError
from ops_common.oidc import Provider
from ops_common.words import count


def servers(patient: Patient) -> Iterator[Verdict]:
    settings = patient.settings
    hosts = with_installed_servers(settings) if patient.installed else settings.fleet.hosts
    if hosts and "hub" in parts_for(settings):
        key = load_hub_key(settings)
        yield from asyncio.run(_try_all(listed_connections(hosts, key)))
        yield ok(f"On other hosts, set auth.hub_key to {key.public}")


def model(patient: Patient) -> Iterator[Verdict]:
    from ops_assistant.planners.model.check import check_model  # Imports openai, which is slow.

    yield ok(asyncio.run(check_model(patient.settings)))


def openid(patient: Patient) -> Iterator[Verdict]:
    if oidc := patient.settings.auth.oidc:
        yield ok(f"{Provider(oidc).metadata['issuer']} answers.")


async def _try_all(connections: list[Connection]) -> list[Verdict]:
    return await asyncio.gather(*map(_try, connections))


async def _try(connection: Connection) -> Verdict:
    try:
        await connection.client()
    except UserError as error:
        return fault(str(error))
    finally:
        await connection.close()
    return ok(f"Reached {connection.label}: {count(len(connection.tools), 'tool')}.")

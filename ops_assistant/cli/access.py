import click

from ops_assistant.cli.options import config_option
from ops_common.access import Access, Request, written
from ops_common.errors import UserError
from ops_common.identity import Caller
from ops_common.settings import Settings
from ops_common.settings.access import Right
from ops_common.text import printable
from ops_common.units import short_name
from ops_service_mgmt.gate.operation import Target
from ops_service_mgmt.gate.plan import draw_up, require_right
from ops_service_mgmt.gate.vital import is_vital_name
from ops_service_mgmt.host import Host


@click.group()
def access() -> None:
    """Look into the access rules."""


@access.command()
@click.argument("user")
@click.argument("service")
@click.option("--host", "host_name", metavar="NAME", help="Default: this host.")
@click.option("--group", "groups", metavar="NAME", multiple=True, help="An OpenID group of USER.")
@config_option
def explain(
    user: str, service: str, host_name: str | None, groups: tuple[str, ...], settings: Settings
) -> None:
    """Show which rule decides whether USER may read, restart or approve SERVICE."""
    elsewhere = host_name not in (None, settings.host_name)
    host = Host(
        settings.model_copy(update={"host_name": host_name}) if elsewhere else settings,
        Access(settings),
    )
    targets = [Target(unit=service, effect="restarts", vital=is_vital_name(short_name(service)))]
    if not elsewhere:
        targets = host.run(lambda: _targets_here(host, service)) or targets
    caller = Caller(user, "terminal", groups)
    click.echo(printable(f"{user}, {short_name(targets[0].unit)} on {host.name}"))
    rights: list[Right] = ["read", "restart", "approve"]
    if service in settings.other_servers:
        rights += ["query", "change"]
    for right in rights:
        click.echo(printable(_verdict(host, caller, right, targets)))


async def _targets_here(host: Host, name: str) -> list[Target]:
    try:
        return (await draw_up(host, await host.manager.describe(name), "restart")).targets
    except UserError as error:
        click.echo(f"{error} Going by the name alone.", err=True)
        return []


def _verdict(host: Host, caller: Caller, right: Right, targets: list[Target]) -> str:
    if right not in ("restart", "approve"):
        targets = [targets[0].model_copy(update={"vital": False})]
    try:
        require_right(host, caller, right, targets)
    except UserError as refusal:
        return f"{right}: denied, no rule grants it. {refusal}"
    lines = [f"{right}: allowed"]
    for target in targets:
        request = Request(caller, right, host.name, target.unit, target.vital)
        if rule := host.access.granting_rule(request):
            lines.append(
                f"  {short_name(target.unit)}: {host.access.origin(rule)}: {written(rule)}"
            )
    return "\n".join(lines)

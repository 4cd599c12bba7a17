import re
from pathlib import Path

import click

from ops_assistant.cli.mcp import TOOL_SETS
from ops_assistant.ide.clients import CLIENTS, TOKEN_VARIABLE, over_ssh
from ops_assistant.ide.merging import EMPTY, merge_into, merged
from ops_common import program
from ops_common.settings import load_settings


@click.command()
@click.argument("client_name", metavar="CLIENT", type=click.Choice(list(CLIENTS)))
@click.argument("servers", nargs=-1, type=click.Choice(list(TOOL_SETS)))
@click.option("--ssh", metavar="[USER@]HOST", help="Start the servers on that host.")
@click.option("--program", "path", metavar="PATH", help="Where ops-assistant is on that host.")
@click.option("--url", help="Use a server that already runs, such as https://HOST/mcp.")
@click.option("--openid", is_flag=True, help="With --url: sign in instead of sending a token.")
@click.option("--name", help="The entry's name. Default: ops-assistant, or ops-HOST with --ssh.")
@click.option("--write", is_flag=True, help="Merge the entry into the client's settings file.")
@click.option("--file", type=click.Path(path_type=Path), help="That file, if it is elsewhere.")
@click.option("--config", type=Path, metavar="FILE", help="The settings, where the servers run.")
def connect(
    client_name: str,
    servers: tuple[str, ...],
    ssh: str | None,
    path: str | None,
    url: str | None,
    openid: bool,
    name: str | None,
    write: bool,
    file: Path | None,
    config: Path | None,
) -> None:
    """Print the settings for CLIENT: cursor, claude-desktop, claude-code or vscode.

    It gets all three servers, unless you name some.
    """
    if (url and (ssh or path or servers)) or (openid and not url):
        raise click.UsageError("--url takes no --ssh, --program or servers; --openid needs --url.")
    client = CLIENTS[client_name]
    arguments = ["mcp", *(servers or TOOL_SETS)]
    if url is not None:
        entry = client.by_url(url, with_token=not openid)
    elif ssh is not None:
        entry = client.by_command(over_ssh(ssh, [path or program.NAME, *arguments, *_use(config)]))
        name = name or "ops-" + re.sub(r"\W+", "-", ssh.rpartition("@")[2])
    else:
        settings = _use(load_settings(config).path)
        entry = client.by_command([path or str(program.own_path()), *arguments, *settings])

    name, file = name or program.NAME, file or client.path
    if write:
        merge_into(file, client, name, entry)
        click.echo(f"{name} is now in {file}. Restart {client.title}.", err=True)
    else:
        click.echo(merged(EMPTY, client, name, entry), nl=False)
        click.echo(f"Put this in {file}, or add --write.", err=True)
    if TOKEN_VARIABLE in str(entry.get("headers")):
        click.echo(f"Start {client.title} with your token in {TOKEN_VARIABLE}.", err=True)


def _use(config: Path | None) -> list[str]:
    return ["--config", str(config)] if config else []

"""The clients, and the entry that each needs for a command or a URL."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ops_common.errors import UserError
from ops_common.urls import is_private_url

TOKEN_VARIABLE = "OPS_ASSISTANT_TOKEN"
# Claude Desktop's file takes only commands. This one carries stdio to a URL.
BRIDGE = "mcp-remote@0.18.3"

Entry = dict[str, Any]


@dataclass(frozen=True)
class Client:
    title: str
    file: str
    key: str = "mcpServers"
    names_transport: bool = False
    token: str | None = None
    """What stands for the token in a header. None if the file cannot hold a URL."""
    token_prompt: Entry | None = None

    @property
    def path(self) -> Path:
        return Path(self.file).expanduser().absolute()

    def by_command(self, words: Sequence[str]) -> Entry:
        return self._typed("stdio") | {"command": words[0], "args": list(words[1:])}

    def by_url(self, url: str, *, with_token: bool) -> Entry:
        if not is_private_url(url):
            raise UserError(f"Tokens cannot go to {url}. Use an https:// address, or loopback.")
        if self.token is None:
            return self._bridged(url, with_token)
        headers = {"headers": {"Authorization": f"Bearer {self.token}"}} if with_token else {}
        return self._typed("http") | {"url": url} | headers

    def _bridged(self, url: str, with_token: bool) -> Entry:
        entry = self.by_command([_find("npx", "Node.js"), "-y", BRIDGE, url])
        # A desktop program starts with a bare PATH, on which npx would not find node.
        entry["env"] = {"PATH": f"{Path(entry['command']).parent}{os.pathsep}{os.defpath}"}
        if with_token:
            entry["args"] += ["--header", f"Authorization:Bearer ${{{TOKEN_VARIABLE}}}"]
            if not (token := os.environ.get(TOKEN_VARIABLE)):
                raise UserError(
                    f"{self.title} keeps the token in its file. Set {TOKEN_VARIABLE} to one from "
                    "`ops-assistant token create NAME` and run this again, or add --openid."
                )
            entry["env"][TOKEN_VARIABLE] = token
        return entry

    def _typed(self, transport: str) -> Entry:
        return {"type": transport} if self.names_transport else {}


_APPLICATION_DATA = "~/Library/Application Support" if sys.platform == "darwin" else "~/.config"

CLIENTS = {
    "cursor": Client("Cursor", "~/.cursor/mcp.json", token=f"${{env:{TOKEN_VARIABLE}}}"),
    "claude-desktop": Client(
        "Claude Desktop", f"{_APPLICATION_DATA}/Claude/claude_desktop_config.json"
    ),
    "claude-code": Client(
        "Claude Code", "~/.claude.json", names_transport=True, token=f"${{{TOKEN_VARIABLE}}}"
    ),
    "vscode": Client(
        "VS Code",
        ".vscode/mcp.json",
        key="servers",
        names_transport=True,
        token="${input:ops-assistant-token}",
        token_prompt={
            "id": "ops-assistant-token",
            "type": "promptString",
            "description": "A token from: ops-assistant token create NAME",
            "password": True,
        },
    ),
}


def over_ssh(destination: str, words: Sequence[str]) -> list[str]:
    if not destination or destination.startswith("-"):
        raise UserError(f"{destination!r} is not a host. Give --ssh as HOST or USER@HOST.")
    # No terminal, which would garble the stream, and no prompt, which nobody would see.
    # The far side hands the command to a shell.
    return [_find("ssh", "OpenSSH"), "-T", "-o", "BatchMode=yes", destination, shlex.join(words)]


def _find(program: str, package: str) -> str:
    if found := shutil.which(program):
        return str(Path(found).absolute())
    raise UserError(f"{program} is not on the PATH. Install {package}.")

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from ops_common.identity import os_account
from tests.service.stage import supervisor_stage
from tests.support.http_server import personal_token, serving
from tests.support.program import OPS_ASSISTANT

HERE = Path(__file__).parent
NODE_BIN = HERE / "node_modules/.bin"
SERVERS = ("status", "logs", "service")


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """The services api and web under a real supervisord."""
    with supervisor_stage(tmp_path_factory.mktemp("stage")) as running:
        yield running


@dataclass
class Servers:
    """All three servers, and the two ways to them."""

    stdio: dict
    url: str
    token: str

    @property
    def http(self):
        return {"url": self.url, "headers": {"Authorization": f"Bearer {self.token}"}}


@pytest.fixture(scope="module")
def servers(stage):
    config = stage.folder / "config.yaml"
    token = personal_token(config, os_account())
    stdio = {"command": OPS_ASSISTANT, "args": ["mcp", *SERVERS, f"--config={config}"]}
    with serving(config, *SERVERS) as url:
        yield Servers(stdio, url, token)


class Node:
    """Runs the programs that package.json names, with a home of their own."""

    def __init__(self, home):
        self.home = home
        self.env = {"PATH": f"{NODE_BIN}{os.pathsep}{os.defpath}", "HOME": str(home)}

    def run(self, *command):
        done = subprocess.run(
            command, env=self.env, cwd=self.home, capture_output=True, text=True, timeout=100
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    if not (NODE_BIN / "node").exists():
        pytest.skip("the TypeScript clients need `npm install` in tests/clients")
    return Node(tmp_path_factory.mktemp("home"))

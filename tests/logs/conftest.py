import os

import pytest
from mcp import Client

from ops_common.identity import Caller, os_account
from ops_common.server import Server
from ops_common.settings import load_settings
from ops_logs.tools import register
from tests.support.program import call, refusal, write_settings


class Logs:
    """A logs server whose source `app` is `app.log` in a scratch folder, in UTC."""

    def __init__(self, folder):
        self.folder = folder / "log"
        self.folder.mkdir()
        self.source = {"paths": str(self.folder / "app.log"), "timezone": "UTC"}
        self.settings = {"logs": {"journal": False, "sources": {"app": self.source}}}

    def write(self, content, name="app.log", written=None):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if written:
            os.utime(path, (written, written))
        return path

    def connect(self):
        settings = load_settings(write_settings(self.folder.parent, **self.settings))
        server = Server(settings, owner=Caller(os_account(), via="stdio"))
        register(server)
        return Client(server)

    async def call(self, tool, **arguments):
        async with self.connect() as client:
            return await call(client, tool, **arguments)

    async def refusal(self, tool, **arguments):
        async with self.connect() as client:
            return await refusal(client, tool, **arguments)

    async def search(self, keyword, **arguments):
        return await self.call("search_log_by_keyword", keyword=keyword, **arguments)

    async def found(self, keyword, field="text", **arguments):
        return [match[field] for match in (await self.search(keyword, **arguments))["matches"]]


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)

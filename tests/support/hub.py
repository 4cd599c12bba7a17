"""A real `ops-assistant serve`, and a client for its HTTP API."""

import json
import os
import re
import signal
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import httpx2
import psutil

from ops_assistant.accounts import tokens, users
from ops_assistant.store.database import Database
from ops_common.settings import load_settings
from tests.support.program import OPS_ASSISTANT, free_port, wait_until, write_settings

# alice may restart, rita may only read, and nobody has no rule at all.
TEAM = {
    "rules": [
        {"who": ["alice", "bob", "rita"], "allow": ["read"]},
        {"who": ["alice", "bob"], "allow": ["restart", "approve"]},
    ]
}


class RunningHub:
    """With `demo`, it manages the demo's services: api, web and worker."""

    def __init__(self, folder, *, demo=True, program=OPS_ASSISTANT, env=None, **sections):
        self.folder = Path(folder)
        port = sections.get("web", {}).get("port") or free_port()
        self.url = f"http://127.0.0.1:{port}"
        web = {"port": port} | sections.pop("web", {})
        self.config = write_settings(folder, **{"access": TEAM, "web": web} | sections)
        self._command = [program, "serve", f"--config={self.config}", *(["--demo"] * demo)]
        self._env = os.environ | (env or {})
        self._tokens = {}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self.folder / "hub.out").open("w") as output:
            self.process = subprocess.Popen(
                self._command, stdout=output, stderr=output, env=self._env, cwd=self.folder
            )
        self.http = httpx2.Client(base_url=self.url, timeout=60)
        wait_until(self._is_up, seconds=60)
        if "--demo" in self._command:
            wait_until(self._demo_runs)

    def stop(self, how=signal.SIGINT):
        """Returns the processes that outlived the hub, which are then killed."""
        if self.process.poll() is not None:
            return []
        children = psutil.Process(self.process.pid).children(recursive=True)
        self.http.close()
        self.process.send_signal(how)
        self.process.wait(timeout=60)
        survivors = [child for child in children if child.is_running()]
        for child in survivors:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        return survivors

    @property
    def output(self):
        return (self.folder / "hub.out").read_text()

    def token(self, user):
        if user not in self._tokens:
            self._tokens[user] = self._for_user(tokens.create_personal_token, user)
        return self._tokens[user]

    def link(self, user):
        return self._for_user(tokens.create_link, user, self.url)

    def headers(self, user):
        return {"Authorization": f"Bearer {self.token(user)}"}

    def ask(self, user, message, **body):
        """The turn's events, up to its end or its pause."""
        return self._events(user, "/api/chat", {"message": message, **body})

    def answer(self, user, asked, *, confirm):
        body = {"action": "accept" if confirm else "decline", "content": {"confirm": confirm}}
        return self._events(user, confirmation_path(asked), body)

    def pid_of(self, service):
        """The demo service's process id, as the kernel has it."""
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if re.search(rf"service\.py {service} ", " ".join(child.cmdline())):
                    return child.pid
        return None

    def server_process(self, name):
        children = psutil.Process(self.process.pid).children()
        return next(child for child in children if f"mcp {name}" in " ".join(child.cmdline()))

    def hang_api(self):
        address = re.search(r"http://\S+/hang", self.output)[0]
        httpx2.get(address).raise_for_status()

    def _events(self, user, path, body):
        response = self.http.post(path, json=body, headers=self.headers(user))
        assert response.status_code == 200, response.text
        return list(parse_events(response.text.split("\n")))

    def _for_user(self, query, user, *arguments):
        with (
            closing(Database(load_settings(self.config))) as database,
            database.transaction() as db,
        ):
            users.ensure(db, user)
            return query(db, user, *arguments)

    def _is_up(self):
        assert self.process.poll() is None, self.output
        with suppress(httpx2.TransportError):
            return self.http.get("/healthz").is_success

    def _demo_runs(self):
        record = load_settings(self.config).state_file("supervisord.out", "demo").read_text()
        return record.rpartition("supervisord started")[2].count("entered RUNNING") >= 3


def parse_events(lines):
    return (json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: "))


def confirmation_path(asked):
    return f"/api/conversations/{asked['conversation_id']}/confirmations/{asked['confirmation_id']}"


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def only(events, kind):
    (event,) = of_type(events, kind)
    return event

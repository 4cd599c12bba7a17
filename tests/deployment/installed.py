"""A systemd host on which `install` has run, used from inside its own network."""

import json

from tests.support.hub import confirmation_path, of_type, only, parse_events
from tests.support.program import OPS_ASSISTANT

HUB_URL = "http://127.0.0.1:8765"
SERVICES = ("api", "worker-1", "db", "ssh")
QUICK = {"watch_seconds": 0.1}
RULES = [
    {"who": ["alice", "rita", "root"], "allow": ["read"]},
    {"who": ["alice", "root"], "allow": ["restart", "approve"], "services": ["api", "*r-?", "s*"]},
    {"who": ["alice"], "allow": ["restart"], "services": ["db"], "hosts": ["db-*"]},
]


class InstalledHost:
    def __init__(self, host, **services):
        self.host = host
        for name in SERVICES:
            unit = f"[Service]\nExecStart=/bin/sh -c 'echo {name} is up; exec sleep 999'\n"
            host.write(f"/etc/systemd/system/{name}.service", unit)
        host.run("systemctl", "start", *SERVICES)
        self.configure(services=QUICK | services)
        self.output = self.run("install").stdout
        self._tokens = {}

    def configure(self, **sections):
        self.host.write_settings(**{"access": {"rules": RULES}, "services": QUICK} | sections)

    def run(self, *arguments, **options):
        return self.host.run(OPS_ASSISTANT, *arguments, **options)

    def ask(self, user, message):
        return self._post(user, "/api/chat", {"message": message})

    def restart(self, service):
        """The last event of a restart that alice confirms."""
        return self.confirm(only(self.ask("alice", f"/restart {service}"), "confirmation_asked"))

    def confirm(self, asked):
        answer = {"action": "accept", "content": {"confirm": True}}
        return of_type(self._post("alice", confirmation_path(asked), answer), "turn_ended")[-1]

    def _post(self, user, path, body):
        if user not in self._tokens:
            self.run("user", "add", user)
            self._tokens[user] = self.run("token", "create", user).stdout.strip()
        request = ("--oauth2-bearer", self._tokens[user], "--json", json.dumps(body))
        done = self.host.run(
            "curl", "-sS", "--fail-with-body", "--noproxy", "*", *request, HUB_URL + path
        )
        return list(parse_events(done.stdout.split("\n")))

"""The same few services under real supervisord or real systemd, and people who restart them."""

import subprocess
from contextlib import asynccontextmanager, contextmanager

import anyio.lowlevel
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult, InputRequiredResult

from ops_assistant.demo.supervisord import private_supervisord
from ops_common.identity import TOKEN_META_KEY, Caller, SigningKey, os_account
from ops_service_mgmt.managers import supervisor_rpc
from tests.support.program import OPS_ASSISTANT, wait_until, write_settings

HUB = SigningKey(b"h" * 32)
YES = ElicitResult(action="accept", content={"confirm": True})
NO = ElicitResult(action="decline")

RULES = [
    {"who": ["alice", "bob", "rita", os_account()], "allow": "read"},
    {"who": ["alice", "bob", os_account()], "allow": ["restart", "approve"]},
]
QUICK = {"watch_seconds": 0.1, "cooldown": {"within_seconds": 0}}

# Each start adds a line to NAME.starts. With NAME.dies it dies; with NAME.slow it is slow to stop.
SERVICE = """
echo $$ >>{folder}/{name}.starts
trap 'while [ -e {folder}/{name}.slow ]; do sleep 0.02; done; kill $!; exit 0' TERM
if [ -e {folder}/{name}.dies ]; then sleep 1; echo "cannot go on, password=hunter2"; exit 7; fi
sleep 999 & wait
"""
NAMES = ("api", "web")


class Stage:
    """`folder` as the tests see it is `inner` to the services and the server."""

    def __init__(self, folder, inner):
        self.folder, self.inner = folder, inner
        for name in NAMES:
            (folder / f"{name}.sh").write_text(SERVICE.format(folder=inner, name=name))

    def configure(self, rules=RULES, people=None, state_dir="state", **services):
        write_settings(
            self.folder,
            state_dir=state_dir,
            services=self.manager | QUICK | services,
            access={"rules": rules, "people": people or {}},
            auth={"hub_key": HUB.public},
            logs={"journal": True},
        )

    def reset(self):
        self.configure()
        for flag in [*self.folder.glob("*.dies"), *self.folder.glob("*.slow")]:
            flag.unlink()
        for name in NAMES:
            if not self.pid(name):
                self.restart_by_hand(name)

    def flag(self, name):
        path = self.folder / name
        path.touch()
        return path

    def starts(self, name="api"):
        path = self.folder / f"{name}.starts"
        return len(path.read_text().split()) if path.exists() else 0

    def restart_by_hand(self, name):
        before = self.starts(name)
        self._restart(name)
        wait_until(lambda: self.starts(name) > before)

    def command(self, *arguments, program=(OPS_ASSISTANT,)):
        return [*program, *arguments, f"--config={self.inner}/config.yaml"]

    def run(self, *arguments, **options):
        command = self.command(*arguments)
        return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)

    def client(self, program=(OPS_ASSISTANT,), **options):
        command, *arguments = self.command("mcp", "service", program=program)
        return Client(StdioServerParameters(command=command, args=arguments), **options)

    @asynccontextmanager
    async def desk(self, **options):
        async with self.client(elicitation_callback=answering(NO), **options) as client:
            yield Desk(client)

    @contextmanager
    def untouched(self):
        before = [(self.pid(name), self.starts(name)) for name in NAMES]
        yield
        assert [(self.pid(name), self.starts(name)) for name in NAMES] == before


class SupervisorStage(Stage):
    def pid(self, name="api"):
        return supervisor_rpc.call(self.url, None, 30, "getProcessInfo", name)["pid"]

    def stop_by_hand(self, name):
        supervisor_rpc.call(self.url, None, 30, "stopProcess", name)

    def _restart(self, name):
        supervisor_rpc.restart(self.url, None, name)


class SystemdStage(Stage):
    def __init__(self, host):
        (host.root / "srv/stage").mkdir(parents=True)
        super().__init__(host.root / "srv/stage", "/srv/stage")
        self.host, self.manager = host, {"manager": "systemd"}
        for name in NAMES:
            self.add(name, f"KillMode=mixed\nExecStart=/bin/sh {self.inner}/{name}.sh")
        self.reset()

    def add(self, name, service="ExecStart=/bin/sleep 999", unit="", start=False):
        text = f"[Unit]\nStartLimitBurst=999\n{unit}\n[Service]\n{service}\n"
        self.host.add_unit(f"{name}.service", text)
        if start:
            self.host.run("systemctl", "start", name, check=False)

    def pid(self, name="api"):
        return int(self.host.show(name, "MainPID"))

    def stop_by_hand(self, name):
        self.host.run("systemctl", "stop", name)

    def command(self, *arguments, **options):
        return self.host.command(*super().command(*arguments, **options))

    def _restart(self, name):
        self.host.run("systemctl", "restart", name)


@contextmanager
def supervisor_stage(folder):
    stage = SupervisorStage(folder, folder)
    programs = {name: ["sh", f"{folder}/{name}.sh"] for name in NAMES}
    options = {"startsecs": "0", "autorestart": "false", "stopwaitsecs": "30"}
    with private_supervisord(folder, programs, **options) as stage.url:
        stage.manager = {"manager": "supervisor", "supervisor_url": stage.url}
        wait_until(lambda: all(stage.starts(name) for name in NAMES))
        stage.reset()
        try:
            yield stage
        finally:
            stage.reset()


def answering(answer, seen=None):
    async def callback(_context, question):
        if seen is not None:
            seen.append(question)
        return answer

    return callback


class RefusedError(Exception):
    pass


class Desk:
    """Calls a server as the hub does: for one user at a time, and answering when it likes."""

    def __init__(self, client):
        self.client = client

    async def call(self, user, tool, arguments=None, *, operation=None, **options):
        token = HUB.vouch_for(Caller(user, "web", operation=operation), "web-1")
        result = await self.client.session.call_tool(
            tool, arguments, meta={TOKEN_META_KEY: token}, allow_input_required=True, **options
        )
        if isinstance(result, InputRequiredResult):
            return Question(self, user, arguments, result)
        if result.is_error:
            raise RefusedError(result.content[0].text)
        return result.structured_content

    async def ask(self, user="alice", service="api", **arguments):
        return await self.call(user, "restart_service", {"service": service, **arguments})

    async def restart(self, *who_and_what, **arguments):
        return await (await self.ask(*who_and_what, **arguments)).answer()

    async def decide(self, user, operation_id, approve=True, **options):
        arguments = {"operation_id": operation_id, "approve": approve}
        return await self.call(
            user, "decide_operation", arguments, operation=operation_id, **options
        )

    async def operation(self, operation_id, user="alice"):
        return await self.call(user, "get_operation", {"operation_id": operation_id})

    async def audit(self, **wanted):
        """Oldest first."""
        return (await self.call("alice", "read_audit", wanted))["entries"][::-1]

    async def reaches(self, operation_id, event):
        while event not in await self.events(operation_id):
            await anyio.lowlevel.checkpoint()

    async def events(self, operation_id):
        return [entry["event"] for entry in await self.audit(operation_id=operation_id)]


class Question:
    def __init__(self, desk, user, arguments, result):
        self.desk, self.user, self.arguments, self.state = (
            desk,
            user,
            arguments,
            result.request_state,
        )
        [(self.key, request)] = result.input_requests.items()
        self.summary, self.form = request.params.message, request.params.requested_schema
        self.about = result.meta["ops-assistant/operation"]
        self.id = self.about["operation_id"]
        self.lines = dict(line.split(": ", 1) for line in self.summary.splitlines()[1:])

    async def answer(self, answer=YES, *, user=None, desk=None, arguments=None, **options):
        return await (desk or self.desk).call(
            user or self.user,
            "restart_service",
            arguments or self.arguments,
            input_responses={self.key: answer},
            request_state=self.state,
            **options,
        )

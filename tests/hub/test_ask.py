"""`ops-assistant ask`, beside a demo whose services it can see."""

import json
import os
import pty
import subprocess

import pytest

from tests.support.program import OPS_ASSISTANT, run


@pytest.fixture
def config(hub):
    return hub.folder / "state/demo/config.yaml"


def at_a_terminal(config, question, *, typed_ahead="", answer):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed_ahead.encode())
    command = [OPS_ASSISTANT, "ask", question, f"--config={config}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, stdin=terminal, text=True, **pipes) as process:
        shown = ""
        while not shown.endswith("[y/N] "):
            shown += (character := process.stderr.read(1))
            assert character, shown
        os.write(keyboard, answer.encode())
        printed, _ = process.communicate()
    os.close(keyboard)
    os.close(terminal)
    return shown, printed


def test_json_holds_the_answer_the_calls_and_the_findings(config):
    report = json.loads(run("ask", "why is api failing?", "--json", config=config).stdout)
    assert report["planner"] == "built-in"
    assert {"diagnose", "check_service_health"} <= {call["name"] for call in report["tool_calls"]}
    assert report["findings"][0]["summary"] in report["answer"]


def test_a_typed_yes_restarts(hub, config):
    before = hub.pid_of("api")
    shown, printed = at_a_terminal(config, "restart api", answer="y\n")
    assert str(before) in shown
    assert hub.pid_of("api") != before
    assert str(hub.pid_of("api")) in printed


def test_a_yes_typed_before_the_summary_is_no_answer(hub, config):
    before = hub.pid_of("web")
    at_a_terminal(config, "restart web", typed_ahead="y\n", answer="\n")
    assert hub.pid_of("web") == before


def test_a_piped_yes_restarts_nothing(hub, config):
    before = hub.pid_of("web")
    assert "Only a person" in run("ask", "restart web", config=config, input="y\n").stderr
    assert hub.pid_of("web") == before

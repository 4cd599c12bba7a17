"""The first batch of incidents, asked through a real hub. The benchmark stages the others too."""

import subprocess
import sys

import pytest

from benchmarks.incidents.catalogue import load
from benchmarks.incidents.staging import stage_for
from tests.support.scripted_model import ScriptedModel, call
from tests.support.systemd_host import CHECKOUT, why_unavailable

BATCHES = ("controls", "starting", "crashing", "running", "host", "supervisord")
INCIDENTS = [incident for incident in load(*BATCHES) if not incident.needs]


def of(manager):
    return [incident for incident in INCIDENTS if incident.manager == manager]


@pytest.fixture(scope="module")
def stage(request, tmp_path_factory):
    if reason := why_unavailable():
        pytest.skip(reason)
    with stage_for(of(request.param), tmp_path_factory.mktemp("stage")) as stage:
        yield stage


@pytest.mark.parametrize(
    ("stage", "incident"),
    [pytest.param(it.manager, it, id=it.name) for it in INCIDENTS],
    indirect=["stage"],
    scope="module",
)
def test_the_first_finding_is_right(stage, incident):
    with stage.showing(incident):
        ended, _ = stage.ask(incident.question.format(name=incident.name))
    assert incident.mistake(ended["findings"]) is None, ended["answer"]


def test_the_suite_judges_a_model_by_its_answer_too():
    if reason := why_unavailable():
        pytest.skip(reason)
    suite = [sys.executable, "-m", "benchmarks.incidents", "no-module", "no-variable"]
    with ScriptedModel() as model:
        model.script(
            *(call("diagnose", service="no-variable"), "It is a mystery."),
            *(call("diagnose", service="no-module"), "Install flask_limiter."),
        )
        options = ["--model=scripted", f"--base-url={model.url}"]
        done = subprocess.run([*suite, *options], cwd=CHECKOUT, capture_output=True, text=True)
    assert "Faults: 1 of 2 right" in done.stdout, done.stdout + done.stderr

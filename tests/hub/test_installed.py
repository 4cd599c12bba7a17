"""The package as users install it, away from the checkout."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.hub import RunningHub, only

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_five_packages_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        folders = {name.split("/")[0] for name in archive.namelist() if "dist-info" not in name}
    assert folders == {"ops_assistant", "ops_common", "ops_logs", "ops_service_mgmt", "ops_status"}


def test_the_wheel_holds_the_systemd_units(wheel):
    shipped = (path for path in (CHECKOUT / "systemd").rglob("*") if path.is_file())
    with zipfile.ZipFile(wheel) as archive:
        for path in shipped:
            packed = archive.read(f"ops_assistant/deployment/{path.relative_to(CHECKOUT)}")
            assert packed == path.read_bytes()


@pytest.mark.timeout(900)
def test_the_installed_wheel_does_the_whole_job(wheel, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    constraints = f"--constraint={CHECKOUT}/constraints.txt"
    subprocess.run([tmp_path / "venv/bin/pip", "install", "-q", constraints, wheel], check=True)
    with RunningHub(tmp_path, program=tmp_path / "venv/bin/ops-assistant") as hub:
        assets = re.findall(r'"(/static/[^"]+)"', hub.http.get("/").text)
        assert {hub.http.get(asset).status_code for asset in assets} == {200}
        assert "listening on" in hub.ask("alice", "/search listening")[-1]["answer"]
        assert "Memory: " in hub.ask("alice", "/status")[-1]["answer"]
        before = hub.pid_of("api")
        asked = only(hub.ask("alice", "restart api"), "confirmation_asked")
        hub.answer("alice", asked, confirm=True)
        assert hub.pid_of("api") not in (before, None)

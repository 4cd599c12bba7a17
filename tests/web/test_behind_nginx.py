"""Reloads, second tabs, dropped connections and a hub restart, behind config/nginx.conf."""

import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.certificates import loopback_certificate
from tests.support.hub import RunningHub
from tests.support.program import free_port, wait_until
from tests.support.scripted_model import DONE, Raw, chunk

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
SITE = Path(__file__).parents[2] / "config" / "nginx.conf"
BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")

pytestmark = pytest.mark.skipif(NGINX is None, reason="nginx is not installed")


class Nginx:
    def __init__(self, folder, port, hub_url):
        self.folder, self.port, self.url = folder, port, f"https://127.0.0.1:{port}"
        certificate = str(loopback_certificate(folder))
        site = SITE.read_text().replace("listen 443", f"listen 127.0.0.1:{port}")
        site = site.replace("http://127.0.0.1:8765", hub_url)
        for name in ("fullchain", "privkey"):
            site = site.replace(f"/etc/ssl/ops.example.com/{name}.pem", certificate)
        buffers = "".join(f"{kind}_temp_path {kind};" for kind in BUFFERS)
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log access.log; {buffers}\n{site} }}"
        )

    def start(self):
        self._process = subprocess.Popen(
            [NGINX, "-p", self.folder, "-c", "nginx.conf", "-e", "error.log"]
        )
        wait_until(self._is_up)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _is_up(self):
        assert self._process.poll() is None, (self.folder / "error.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture(scope="module")
def hub(tmp_path_factory, model):
    web = {"public_url": f"https://127.0.0.1:{free_port()}"}
    with RunningHub(tmp_path_factory.mktemp("hub"), model=model.settings, web=web) as running:
        running.public_url = web["public_url"]
        yield running


@pytest.fixture(scope="module")
def nginx(tmp_path_factory, hub):
    proxy = Nginx(tmp_path_factory.mktemp("nginx"), int(hub.public_url.rpartition(":")[2]), hub.url)
    proxy.start()
    yield proxy
    proxy.stop()


@pytest.fixture
def alice(visit, nginx):
    return visit("alice", at=nginx.url, ignore_https_errors=True)


def test_nothing_is_missing_or_doubled(alice, model, nginx):
    words = ["one", " two", " three", " four"]
    gates = [threading.Event() for _ in words]
    parts = [
        part
        for pair in zip(words, gates, strict=True)
        for part in (chunk(content=pair[0]), pair[1])
    ]
    model.script(Raw(*parts, chunk("stop"), DONE))
    answer = alice.send("count").locator(".answer")
    expect(answer).to_have_text("one")

    alice.page.reload()
    second_tab = alice.context.new_page()
    second_tab.goto(alice.page.url)
    gates[0].set()
    expect(answer).to_have_text("one two")

    nginx.stop()
    expect(alice.page.get_by_text("Reconnecting")).to_be_visible()
    gates[1].set()
    nginx.start()
    expect(answer).to_have_text("one two three")
    gates[2].set()
    for page in (alice.page, second_tab):
        expect(page.locator(".answer")).to_have_text("one two three four")
        expect(page.get_by_text("Reconnecting")).to_have_count(0)
    gates[3].set()
    expect(second_tab.locator(".turn")).to_have_attribute("data-state", "ended")


def test_the_cookie_is_secure_and_the_link_stays_out_of_the_log(alice, nginx):
    (cookie,) = alice.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Lax")
    wait_until(lambda: "/api/me" in (nginx.folder / "access.log").read_text())
    assert "token=" not in (nginx.folder / "access.log").read_text()

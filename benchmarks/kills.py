"""Kills the hub and its servers at random moments of a restart, then checks what happened.

python -m benchmarks.kills [--kills 100] [--seed 1] [--seconds 1800]

Each round asks for a restart of a real supervisord service, and confirms it, declines it or leaves
it open. After the kill, a confirmed one is clicked again, as a person would. The service counts its
own starts, and those are compared with the answers given and with the audit record.
"""

import argparse
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil

from tests.service.stage import QUICK, RULES, supervisor_stage
from tests.support.hub import RunningHub, confirmation_path, of_type, parse_events
from tests.support.program import run, wait_until

VICTIMS = ["hub", "hub and servers", *["service server"] * 3]
ANSWERS = ["accept"] * 4 + ["decline", None]
UNDER_WAY = {"approved", "acting", "watching"}


class Trial:
    def __init__(self, hub, stage, dice):
        self.hub, self.stage, self.dice = hub, stage, dice
        self.faults, self.endings, self.victims = Counter(), Counter(), Counter()
        self.asked = None

    def calibrate(self):
        """Times a restart, so that the kills fall all over one on any machine."""
        for _ in range(2):
            started = time.monotonic()
            self.request("calibration")
            self.asking_seconds = time.monotonic() - started
            self.answer("accept")
            self.acting_seconds = time.monotonic() - started - self.asking_seconds

    def round(self, reason):
        victim, action = self.dice.choice(VICTIMS), self.dice.choice(ANSWERS)
        self.victims[victim] += 1
        before, self.asked = self.stage.starts(), None
        family = psutil.Process(self.hub.process.pid).children()
        doomed = {
            "hub": [self.hub.process],
            "service server": [self.hub.server_process("service")],
            "hub and servers": [self.hub.process, *family],
        }[victim]
        if action is None:
            self.kill_during(doomed, self.asking_seconds, self.request, reason)
        else:
            self.request(reason)
            seconds = self.acting_seconds if action == "accept" else self.asking_seconds
            self.kill_during(doomed, seconds, self.answer, action)
        if victim != "service server":
            self.hub.process.wait()
            self.hub.http.close()
            self.hub.start()
        if action == "accept":
            self.answer(action)
        self.judge(reason, action == "accept", before)
        for orphan in family if victim == "hub" else ():
            self.faults["server outlived its hub"] += not has_ended(orphan)

    def kill_during(self, doomed, seconds, act, argument):
        actor = threading.Thread(target=act, args=[argument])
        actor.start()
        # Squared, since most steps come early and the rest is watching.
        time.sleep(seconds * 1.1 * self.dice.random() ** 2)
        for process in doomed:
            process.send_signal(signal.SIGKILL)
        actor.join()

    def request(self, reason):
        events = self.post("/api/chat", {"message": f"/restart api {reason}"})
        self.asked = next(iter(of_type(events, "confirmation_asked")), None)

    def answer(self, action):
        body = {"action": action, "content": {"confirm": action == "accept"}}
        self.post(confirmation_path(self.asked), body)

    def post(self, path, body):
        with suppress(httpx2.TransportError):
            response = self.hub.http.post(path, json=body, headers=self.hub.headers("alice"))
            self.faults["server error"] += response.is_server_error
            return list(parse_events(response.text.split("\n")))
        return []

    def judge(self, reason, confirmed, before):
        wait_until(lambda: self.state_of(reason) not in UNDER_WAY, seconds=60)
        state, steps = self.state_of(reason), self.recorded(reason)
        starts, running = self.stage.starts() - before, self.stage.pid()
        self.endings[f"{state}, {starts} start(s)"] += 1
        self.faults["unconfirmed"] += starts > 0 and not confirmed
        self.faults["twice"] += starts > 1 or steps.count("acting") > 1
        self.faults["unrecorded"] += starts > 0 and not {"approved", "acting"} <= set(steps)
        self.faults["wrong outcome"] += (state == "restarted") != (starts > 0)
        self.faults["left stopped"] += not running
        if not running:
            self.stage.restart_by_hand("api")
        if self.asked:
            path = f"/api/conversations/{self.asked['conversation_id']}"
            wait_until(
                lambda: self.get(path)["events"][-1]["type"] in ("turn_ended", "turn_paused")
            )

    def state_of(self, reason):
        self.hub.http.post("/api/tools/list_operations", json={}, headers=self.hub.headers("bob"))
        steps = [step for step in self.recorded(reason) if step != "denied"]
        return steps[0] if steps else "never asked"

    def recorded(self, reason):
        """Newest first."""
        entries = self.get("/api/audit")["entries"]
        return [entry["event"] for entry in entries if entry["reason"] == reason]

    def get(self, path):
        return self.hub.http.get(path, headers=self.hub.headers("alice")).raise_for_status().json()


def has_ended(process):
    with suppress(psutil.NoSuchProcess, AssertionError):
        wait_until(lambda: process.status() == psutil.STATUS_ZOMBIE)
    with suppress(psutil.NoSuchProcess):
        if process.status() != psutil.STATUS_ZOMBIE:
            process.kill()
            return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=1800, help="after which no round starts")
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    with tempfile.TemporaryDirectory() as folder, supervisor_stage(Path(folder)) as stage:
        (own := Path(folder, "hub")).mkdir()
        settings = {"services": stage.manager | QUICK, "access": {"rules": RULES}}
        with RunningHub(own, demo=False, **settings) as hub:
            trial = Trial(hub, stage, random.Random(options.seed))
            trial.calibrate()
            for number in range(options.kills):
                if time.monotonic() < deadline:
                    trial.round(f"round {number}")
            verdict = run("audit", "verify", config=hub.config).stdout.strip()
    trial.faults["broken record"] += "Intact" not in verdict
    for ending, count in trial.endings.most_common():
        print(f"{count:4}  {ending}")
    print(f"{trial.endings.total()} of {options.kills} kills: {dict(trial.victims)}. {verdict}")
    print("faults:", dict(+trial.faults) or "none")
    sys.exit(bool(+trial.faults))


if __name__ == "__main__":
    main()

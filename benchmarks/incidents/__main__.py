"""Scores the diagnosis on staged incidents, through a running hub. Needs root."""

import argparse
import signal
import sys
import tempfile
from statistics import median

from benchmarks.incidents.catalogue import load
from benchmarks.incidents.staging import stage_for
from tests.support.systemd_host import why_unavailable

TARGET_SHARE, TARGET_SECONDS = 0.9, 2


def play(incidents, model, installed):
    for manager in dict.fromkeys(incident.manager for incident in incidents):
        group = [incident for incident in incidents if incident.manager == manager]
        with (
            tempfile.TemporaryDirectory() as folder,
            stage_for(group, folder, model, installed=installed) as stage,
        ):
            for incident in group:
                with stage.showing(incident):
                    ended, seconds = stage.ask(incident.question.format(name=incident.name))
                findings = ended.get("findings", [])
                mistake = incident.mistake(findings, ended.get("answer", "") if model else None)
                said = findings[0]["summary"] if findings else ended.get("answer")
                label = incident.name + " (fixture)" * incident.fixture
                print(f"{'MISS' if mistake else 'ok':4} {seconds:4.2f} s  {label}: {said}")
                print(f"{'':13}^ {mistake}\n" if mistake else "", end="", flush=True)
                yield incident, mistake, seconds


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.incidents", description=__doc__)
    parser.add_argument("names", nargs="*", help="incidents to stage; default: all")
    parser.add_argument("--batch", action="append", default=[], help="a YAML file's name, bare")
    parser.add_argument("--model", help="score this model; its key comes from OPENAI_API_KEY")
    parser.add_argument("--base-url", help="the model's OpenAI-compatible endpoint")
    parser.add_argument("--installed", action="store_true", help="use the confined systemd units")
    options = parser.parse_args()
    # Ending by an exception takes the staged host down too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    if reason := why_unavailable():
        sys.exit(f"Cannot run: {reason}.")
    incidents = [it for it in load(*options.batch) if it.name in (options.names or [it.name])]
    for incident in incidents:
        if not incident.can_run:
            print(f"Left out {incident.name}, which needs {', '.join(incident.needs)}.")
    model = options.model and {"name": options.model, "base_url": options.base_url}
    results = list(play([it for it in incidents if it.can_run], model, options.installed))
    if not results:
        sys.exit("No incident has that name.")
    faults = [mistake is None for incident, mistake, _ in results if incident.expect]
    alarms = [mistake is not None for incident, mistake, _ in results if not incident.expect]
    times = [seconds for *_, seconds in results]
    print(
        f"\nFaults: {sum(faults)} of {len(faults)} right. False alarms: {sum(alarms)} of "
        f"{len(alarms)} controls. Seconds: median {median(times):.2f}, slowest {max(times):.2f}."
    )
    in_time = bool(model) or max(times) <= TARGET_SECONDS
    sys.exit(not (sum(faults) >= TARGET_SHARE * len(faults) and not any(alarms) and in_time))


main()

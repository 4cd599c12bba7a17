"""Reads the incidents from the YAML files in this folder."""

import re
import shutil
from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict


class Service(BaseModel):
    """A unit. Its program is in one of the language fields, or else `unit` has an ExecStart."""

    model_config = ConfigDict(extra="forbid")

    python: str | None = None
    sh: str | None = None
    perl: str | None = None
    node: str | None = None
    arguments: str = ""
    unit: str = ""
    """More lines for the [Service] section, which may open other sections."""
    health_url: str | None = None
    log_file: str | None = None
    start: bool = True


class Incident(Service):
    name: str
    manager: Literal["systemd", "supervisor"] = "systemd"
    others: dict[str, Service] = {}
    """Started first."""
    files: dict[str, str] = {}
    tmpfs: str | None = None
    """Options of a filesystem to mount at /mnt/NAME."""
    before: str = ""
    after: str = ""
    until: str = "failed"
    """A shell condition, true once the fault is there. See `staging.SHELL_HELPERS`."""
    cleanup: str = ""
    needs: list[str] = []
    """Programs beyond Python, Perl and a shell."""
    fixture: bool = False
    """Whether the kernel's side is imitated, because a test host cannot show it."""
    question: str = "what is wrong with {name}?"
    expect: list[str] = []
    """Patterns that the first finding's summary must all match. None for a healthy control."""
    also: list[str] = []
    """Patterns that some finding must match."""
    restart_helps: bool = False

    @property
    def services(self):
        return {**self.others, self.name: self}

    @property
    def can_run(self):
        return all(shutil.which(it, path="/usr/bin:/usr/sbin") for it in self.needs)

    def mistake(self, findings, answer=None):
        """What is wrong with the findings, or None. A model is judged on its `answer` as well."""
        if not findings:
            return "no finding"
        first = findings[0]
        if not self.expect:
            calm = all(finding["severity"] == "info" for finding in findings)
            return None if calm and not first["restart_helps"] else "false alarm"
        if first["severity"] == "info":
            return "called harmless"
        everything = " ".join(finding["summary"] for finding in findings)
        checks = [(self.expect, first["summary"]), (self.also, everything)]
        checks += [(self.expect, answer)] if answer is not None else []
        for patterns, text in checks:
            if missing := [it for it in patterns if not re.search(it, text, re.IGNORECASE)]:
                return f"does not say {missing}"
        return None if first["restart_helps"] == self.restart_helps else "wrong restart_helps"


def load(*batches):
    files = [Path(__file__).with_name(f"{batch}.yaml") for batch in batches]
    files = files or sorted(Path(__file__).parent.glob("*.yaml"))
    return [Incident(**entry) for file in files for entry in yaml.safe_load(file.read_text())]

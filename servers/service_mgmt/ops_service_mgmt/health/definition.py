"""What a service's own files say about it. Only ports, paths and chosen directives leave here."""

import re
import shlex
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ops_common.clues.culprits import SETTINGS_SUFFIXES, ports_in
from ops_common.redaction import mask
from ops_service_mgmt.managers.base import Service
from ops_service_mgmt.text import phrase

FILE_BYTES = 32_768
LINE_CHARACTERS = 1000
MOST_ITEMS = 10

_PATH = re.compile(r"(?<![\w./])/[\w./-]+")
_DIRECTIVE = re.compile(
    r"^(Standard(?:Input|Output|Error)|(?:Root|Runtime|State|Cache|Logs|Configuration)Directory"
    r"|(?:ReadWrite|ReadOnly|Inaccessible|Bind|BindReadOnly)Paths|Protect(?:System|Home)|PIDFile"
    r"|PrivateTmp|DynamicUser|SupplementaryGroups|LoadCredential|SystemCallFilter|ExecCondition"
    r"|PrivateNetwork|IPAddressDeny|TasksMax|MemoryMax|RuntimeMaxSec|Limit[A-Z]+"
    r"|(?:Assert|Condition)\w+) *= *(.*)$",
    re.MULTILINE,
)


class Definition:
    def __init__(self, service: Service, health_url: str | None) -> None:
        words = []
        with suppress(ValueError):  # A long command is cut, perhaps inside quotes.
            words = [word.rpartition("=")[2] for word in shlex.split(service.command or "")]
        folder = Path(service.working_directory or "/")
        named = (it for it in words if it.startswith("/etc/") or it.endswith(SETTINGS_SUFFIXES))
        self._named_files = [str(folder / word) for word in named if " " not in word][:MOST_ITEMS]
        environment = [path.removeprefix("-") for path in service.environment_files]
        paths = dict.fromkeys([*service.definition_files, *environment, *self._named_files])
        self.all_files = list(map(Path, paths))
        texts = {path: _head(Path(path)) for path in paths}
        self._unit_text = "\n".join(texts[path] for path in service.definition_files)
        self._bare_numbers = [int(it) for it in words if re.fullmatch(r"[1-9][0-9]{3,4}", it)]
        # A script often holds its port, and the name of its settings file, as constants.
        scripts = (_head(folder / word) for word in words[:3] if word not in paths)
        text = "\n".join([service.command or "", health_url or "", *texts.values(), *scripts])
        lines = (line[:LINE_CHARACTERS].strip() for line in mask(text).splitlines())
        self._text = "\n".join(line for line in lines if not line.startswith(("#", ";")))

    def settings_files(self) -> list[str]:
        mentioned = (it for it in _PATH.findall(self._text) if it.endswith(SETTINGS_SUFFIXES))
        return list(dict.fromkeys([*self._named_files, *mentioned]))[:MOST_ITEMS]

    def directives(self) -> dict[str, str]:
        return {name: phrase(value, 120) for name, value in _DIRECTIVE.findall(self._unit_text)}

    def ports(self) -> list[int]:
        bare = (number for number in self._bare_numbers if 1024 <= number < 65536)
        return list(dict.fromkeys([*ports_in(self._text), *bare]))[:MOST_ITEMS]

    def renewed_certificate(self, since: datetime | None) -> str | None:
        """A certificate file that it names, which was written after `since` and is valid."""
        from cryptography.x509 import load_pem_x509_certificate

        named = [it for it in _PATH.findall(self._text) if it.endswith((".pem", ".crt", ".cer"))]
        for path in map(Path, named[:MOST_ITEMS]):
            with suppress(OSError, ValueError):
                expiry = load_pem_x509_certificate(_head(path).encode()).not_valid_after_utc
                if (
                    since
                    and path.stat().st_ctime > since.timestamp()
                    and expiry > datetime.now(UTC)
                ):
                    return str(path)
        return None


def _head(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open(errors="replace") as file:
                text = file.read(FILE_BYTES)
            return "" if "\0" in text else text
    return ""

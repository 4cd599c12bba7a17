"""A supervisord of one's own, which needs no root and ends with its caller."""

import shlex
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from configparser import ConfigParser
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ops_common.errors import UserError

START_SECONDS = 30
# prctl(PR_SET_PDEATHSIG, SIGTERM): supervisord stops its programs even if the caller is killed.
LAUNCHER = "import ctypes, supervisor.supervisord as d; ctypes.CDLL(None).prctl(1, 15); d.main()"


@contextmanager
def private_supervisord(
    folder: Path, programs: Mapping[str, Sequence[str]], **program_options: str
) -> Iterator[str]:
    """Run `programs`, each logging to `folder`/NAME.log, and yield supervisord's address."""
    # A socket's path holds about 100 bytes, which `folder` may exceed.
    with TemporaryDirectory(prefix="ops-") as short_folder:
        socket = Path(short_folder, "supervisor.sock")
        config = _write_config(folder, socket, programs, program_options)
        command = [sys.executable, "-P", "-c", LAUNCHER, "--configuration", config]
        # Its own session, so that Ctrl-C reaches the caller, who then stops things in order.
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as daemon:
            try:
                deadline = time.monotonic() + START_SECONDS
                while not socket.exists():
                    if daemon.poll() is not None or time.monotonic() > deadline:
                        raise UserError(f"supervisord did not start. See {folder}/supervisord.out.")
                    time.sleep(0.02)
                yield f"unix://{socket}"
            finally:
                daemon.terminate()


def _write_config(
    folder: Path, socket: Path, programs: Mapping[str, Sequence[str]], options: Mapping[str, str]
) -> str:
    sections = {
        "supervisord": {
            "nodaemon": "true",
            "silent": "true",
            "logfile": f"{folder}/supervisord.out",
            "pidfile": f"{folder}/supervisord.pid",
        },
        "unix_http_server": {"file": str(socket), "chmod": "0700"},
        "rpcinterface:supervisor": {
            "supervisor.rpcinterface_factory": "supervisor.rpcinterface:make_main_rpcinterface"
        },
    }
    for name, command in programs.items():
        sections[f"program:{name}"] = {
            "command": shlex.join(command),
            "redirect_stderr": "true",
            "stdout_logfile": f"{folder}/{name}.log",
            "stopwaitsecs": "2",
            **options,
        }
    config = ConfigParser(interpolation=None)
    for title, entries in sections.items():
        config[title] = {key: value.replace("%", "%%") for key, value in entries.items()}
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "supervisord.conf"
    with path.open("w") as file:
        config.write(file)
    return str(path)

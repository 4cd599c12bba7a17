"""A throw-away PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import uuid
from pathlib import Path
from tempfile import mkdtemp

import psycopg

from tests.support.program import free_port


def postgres_programs():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


class Postgres:
    def __enter__(self):
        # It refuses to run as root, and other accounts cannot enter pytest's folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(mkdtemp(prefix="postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = free_port()
        self._run("initdb", "--auth=trust", "--username=ops", "--no-sync", "--encoding=UTF8")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast")

    def new_database(self):
        server, name = f"postgresql://ops@127.0.0.1:{self._port}", f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, "--pgdata=data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)

"""Runs Schemathesis on a hub of its own, with a token and with a browser's cookie.

pip install schemathesis; python -m benchmarks.api_fuzz [--examples 100]

No request may get a 5xx, take over 10 seconds or leave a traceback in the hub's log.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.service.stage import RULES, supervisor_stage
from tests.support.hub import RunningHub

# One never ends, by design. The other would end the session that the run uses.
LEFT_OUT = r"/events$|/signout$"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=100)
    examples = parser.parse_args().examples
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    program = shutil.which("schemathesis", path=path) or sys.exit("pip install schemathesis")
    failures = 0
    with tempfile.TemporaryDirectory() as folder, supervisor_stage(Path(folder)) as stage:
        (own := Path(folder, "hub")).mkdir()
        settings = {"services": stage.manager, "access": {"rules": RULES}}
        with RunningHub(own, demo=False, web={"requests_per_minute": 10**6}, **settings) as hub:
            session = hub.http.get(hub.link("alice")).cookies["ops_session"]
            with stage.untouched():
                for header in (
                    f"Authorization: Bearer {hub.token('bob')}",
                    f"Cookie: ops_session={session}",
                ):
                    command = [
                        *(program, "run", f"{hub.url}/openapi.json", f"--header={header}"),
                        *("--checks=not_a_server_error", f"--exclude-path-regex={LEFT_OUT}"),
                        *(f"--max-examples={examples}", "--seed=1", "--request-timeout=10"),
                    ]
                    failures += subprocess.run(command, cwd=folder, check=False).returncode
            tracebacks = [line for line in hub.output.splitlines() if "Traceback" in line]
    print(f"{len(tracebacks)} tracebacks in the hub's log", *tracebacks[:3], sep="\n")
    sys.exit(bool(failures or tracebacks))


if __name__ == "__main__":
    main()

import subprocess
import sys

import pytest

from tests.support.program import stdio_client, write_settings


@pytest.fixture(scope="module")
async def status(tmp_path_factory):
    async with stdio_client(write_settings(tmp_path_factory.mktemp("status")), "status") as client:
        yield client


@pytest.fixture
def start_python():
    """Starts a script, and returns once it has printed a line."""
    children = []

    def start(script, *arguments, **options):
        command = [sys.executable, "-uc", script, *map(str, arguments)]
        child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
        children.append(child)
        child.line = child.stdout.readline().strip()
        return child

    yield start
    for child in children:
        child.kill()
        child.communicate()

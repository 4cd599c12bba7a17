"""Runs `ops-assistant` as a user does."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import yaml
from mcp import Client, StdioServerParameters

OPS_ASSISTANT = str(Path(sys.executable).with_name("ops-assistant"))


def write_settings(folder, **sections):
    """Write a settings file that keeps state in `folder` and reads no logs, unless told to."""
    defaults = {"host_name": "web-1", "state_dir": "state"}
    defaults["logs"] = {"journal": False, "sources": {}}
    path = Path(folder, "config.yaml")
    path.write_text(yaml.safe_dump(defaults | sections))
    return path


def run(*arguments, config=None, **options):
    command = [OPS_ASSISTANT, *arguments, *(["--config", str(config)] if config else [])]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)


def stdio_client(config, *servers, **options):
    arguments = ["mcp", *servers, "--config", str(config)]
    return Client(StdioServerParameters(command=OPS_ASSISTANT, args=arguments), **options)


async def call(client, tool, **arguments):
    """The structured result of a call that must succeed."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


async def refusal(client, tool, **arguments):
    """The error text of a call that must fail."""
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.structured_content
    return result.content[0].text


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.02)
    return value

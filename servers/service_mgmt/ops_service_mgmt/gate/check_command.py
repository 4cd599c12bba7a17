"""Runs a service's `check_command`, such as `nginx -t`."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

import anyio
from anyio.abc import Process

from ops_common.errors import UserError
from ops_common.redaction import mask_command
from ops_service_mgmt.managers.exits import exited, killed
from ops_service_mgmt.text import last_lines

CHECK_SECONDS = 30
KEPT_BYTES = 65_536


async def run_check(service: str, command: Sequence[str]) -> None:
    output = bytearray()
    try:
        status = await _run(command, output)
    except TimeoutError:
        verdict = f"did not end within {CHECK_SECONDS} s"
    except OSError as error:
        verdict = f"cannot be run ({error.strerror})"
    else:
        if status == 0:
            return
        verdict = (exited(status, systemd=False) if status > 0 else killed(-status)).meaning
    heading = f"{service} was left alone: its check, {mask_command(command)}, {verdict}."
    raise UserError("\n".join([heading, *last_lines(output.decode(errors="replace"))]))


async def _run(command: Sequence[str], output: bytearray) -> int:
    # Standard input and output may be the MCP connection, which a check must not touch.
    async with await anyio.open_process(
        command, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, start_new_session=True
    ) as process:
        try:
            with anyio.fail_after(CHECK_SECONDS):
                await _keep_the_end(process, output)
                return await process.wait()
        except BaseException:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            raise


async def _keep_the_end(process: Process, output: bytearray) -> None:
    assert process.stdout
    async for chunk in process.stdout:
        output += chunk
        if len(output) > KEPT_BYTES:
            output[:] = output[-KEPT_BYTES:].partition(b"\n")[2]

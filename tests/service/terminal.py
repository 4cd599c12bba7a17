"""Runs a command on a real terminal, as a person does."""

import os
import pty
import subprocess
from contextlib import suppress

PROMPT = b"): "


def type_into(command, text, typed_ahead="", **options):
    """Type `text` at the prompt, if one comes. Returns the exit status and the whole screen."""
    ours, theirs = pty.openpty()
    os.write(ours, typed_ahead.encode())
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, **options
    ) as process:
        os.close(theirs)
        screen = b""
        with suppress(OSError):  # Reading fails once the command has closed the terminal.
            while chunk := os.read(ours, 4096):
                screen += chunk
                if text is not None and screen.endswith(PROMPT):
                    os.write(ours, text.encode() + b"\n")
                    text = None
        os.close(ours)
    return process.returncode, screen.decode()

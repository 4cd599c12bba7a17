"""A real file system that is small enough to fill."""

import os
import subprocess
from contextlib import contextmanager, suppress
from itertools import count


def why_unavailable():
    return None if os.geteuid() == 0 else "mounting a file system needs root"


class SmallDisk:
    def __init__(self, folder):
        self.folder = folder

    def __enter__(self):
        self.folder.mkdir()
        options = "size=16m,nr_inodes=200"
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", self.folder], check=True)
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=True)

    @contextmanager
    def full(self, of="bytes"):
        content = bytes(1_000_000 if of == "bytes" else 0)
        with suppress(OSError):
            for number in count():
                (self.folder / f"ballast-{number}").write_bytes(content)
        try:
            yield
        finally:
            for ballast in self.folder.glob("ballast-*"):
                ballast.unlink()

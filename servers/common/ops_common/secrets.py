import os
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import anyio

from ops_common.errors import UserError

RETRY_SECONDS = 2


class NotStoredError(UserError):
    pass


def stored_secret(path: Path, proposal: bytes | None = None) -> bytes:
    """32 random bytes, made once. Processes that race for them all get the same ones."""
    if not path.exists():
        try:
            with NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(proposal or os.urandom(32))
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        except OSError as error:
            raise NotStoredError(
                f"Cannot write {path}: {error.strerror}. "
                "Check that its disk has room and that this account may write the folder."
            ) from error
    return path.read_bytes()


class LateSecret:
    """A stored secret for a program that must start even where there is no room to store one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.value = os.urandom(32)
        with suppress(NotStoredError):
            self.value = stored_secret(path)

    async def store(self) -> None:
        while not self._path.exists():
            await anyio.sleep(RETRY_SECONDS)
            with suppress(NotStoredError):
                stored_secret(self._path, self.value)

import os
from pathlib import Path
from tempfile import NamedTemporaryFile


def stored_secret(path: Path) -> bytes:
    """32 random bytes, made once. Processes that race for them all get the same ones."""
    if not path.exists():
        with NamedTemporaryFile(dir=path.parent) as draft:
            draft.write(os.urandom(32))
            draft.flush()
            os.fsync(draft.fileno())
            try:
                os.link(draft.name, path)
            except FileExistsError:
                return path.read_bytes()
    return path.read_bytes()

import os
from pathlib import Path
from tempfile import NamedTemporaryFile


def replace_file(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Write all of `content` or none. A file that exists keeps its owner and mode."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        try:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
            if path.exists():
                old = path.stat()
                os.fchown(draft.fileno(), old.st_uid, old.st_gid)
                mode = old.st_mode
            os.fchmod(draft.fileno(), mode)
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)

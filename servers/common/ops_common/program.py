import sys
from pathlib import Path

NAME = "ops-assistant"


def own_path() -> Path:
    """The absolute path of this command, for settings and units that start it."""
    started = Path(sys.argv[0])
    return started.resolve() if started.name == NAME else Path(sys.executable).with_name(NAME)

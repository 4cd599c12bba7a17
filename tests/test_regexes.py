"""Before Python 3.11.5, as on Debian 12, a possessive repeat of a group matches wrongly."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def test_no_group_is_repeated_possessively():
    found = [
        f"{path}: {line.strip()}"
        for folder in ("ops_assistant", "servers")
        for path in (CHECKOUT / folder).rglob("*.py")
        for line in path.read_text().splitlines()
        if re.search(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+", line)
    ]
    assert found == [], "use ops_common.regexes.run_of"

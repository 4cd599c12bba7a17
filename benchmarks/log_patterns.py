"""Grouping accuracy on a folder of Loghub's `*_structured.csv` files.

python -m benchmarks.log_patterns FOLDER
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from ops_logs.patterns import cluster, signature


def found_groups(messages):
    """As the server does it: equal signatures first, then one message of each is clustered."""
    kinds = defaultdict(list)
    for index, message in enumerate(messages):
        kinds[signature(message.encode())].append(index)
    kinds = list(kinds.values())
    patterns = cluster([messages[kind[0]] for kind in kinds])
    return {
        pattern: frozenset(index for kind in members for index in kinds[kind])
        for pattern, members in patterns.items()
    }


def accuracy(rows):
    """The share of lines whose group holds exactly the lines with their label."""
    labelled = defaultdict(set)
    for index, row in enumerate(rows):
        labelled[row["EventId"]].add(index)
    found = set(found_groups([row["Content"] for row in rows]).values())
    return sum(len(lines) for lines in labelled.values() if frozenset(lines) in found) / len(rows)


if __name__ == "__main__":
    scores = {}
    for path in sorted(Path(sys.argv[1]).glob("*_structured.csv")):
        with path.open(newline="") as file:
            scores[path.name.partition("_")[0]] = accuracy(list(csv.DictReader(file)))
    for name, score in (*scores.items(), ("Mean", mean(scores.values()))):
        print(f"{name:12}{score:.3f}")

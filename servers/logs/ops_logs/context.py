"""The records around one that a search found."""

from ops_common.errors import UserError
from ops_common.results import MAX_RESULT_BYTES
from ops_logs.logfile import LogFile
from ops_logs.presenting import Ref, masked, show
from ops_logs.records import Record
from ops_logs.results import Surroundings
from ops_logs.scan import Scan
from ops_logs.selection import Selection
from ops_logs.spans import read_range

_BYTES_PER_RECORD = 4096
_ENTRIES_FOR_A_TRACE = 300


def surroundings(logs: Selection, ref: Ref, lines: int) -> Surroundings:
    _, inode, position = ref.key
    records: list[Record] = []
    if inode and ref.source in logs.sources:
        for file in logs.open(ref.source):
            if file.inode == inode:
                records = _around(file, position, lines, logs.scan)
    elif not inode and (journal := logs.open_journal(ref.source)):
        records = journal.around(logs.scan, ref.key, lines + _ENTRIES_FOR_A_TRACE)
    index = next((i for i, record in enumerate(records) if _is_meant(record, ref)), None)
    if index is None:
        raise UserError("That record has been rotated away or overwritten. Search for it again.")

    first = max(index - lines, 0)
    shown = [(record, masked(record.text)) for record in records[first : index + lines + 1]]
    index -= first
    coverage = logs.coverage()
    reach, limit = lines, 4000
    while True:
        result = Surroundings(
            before=[show(*each, limit) for each in shown[max(index - reach, 0) : index]],
            record=show(*shown[index], min(limit * 10, 12_000)),
            after=[show(*each, limit) for each in shown[index + 1 : index + 1 + reach]],
            coverage=coverage,
            truncated=reach < lines,
        )
        if len(result.model_dump_json().encode()) <= MAX_RESULT_BYTES or not reach:
            return result
        reach, limit = (reach, limit // 2) if limit > 250 else (reach * 3 // 4, limit)


def _is_meant(record: Record, ref: Ref) -> bool:
    return record.position == ref.key[2] and Ref.to(record, masked(record.text)).check == ref.check


def _around(file: LogFile, position: int, lines: int, scan: Scan) -> list[Record]:
    # Start at a record's start, never at the ref's offset: that could be in the midst of a secret.
    mark = file.mark(max(position - (lines + 1) * _BYTES_PER_RECORD, 0))
    start = mark.offset if mark and mark.offset <= position else 0
    before: list[Record] = []
    after: list[Record] = []
    for batch in read_range(file, scan, start):
        before = (before + [record for record in batch if record.position < position])[-lines - 1 :]
        after += [record for record in batch if record.position >= position]
        if len(after) > lines or scan.over:
            break
    return before + after

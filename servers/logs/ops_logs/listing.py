"""The names that a caller can pass as `service`."""

from ops_common.results import fit
from ops_logs import journal
from ops_logs.presenting import moment
from ops_logs.results import SourceInfo, Sources
from ops_logs.selection import Selection


def list_sources(logs: Selection) -> Sources:
    sources = []
    for name in logs.sources:
        files = logs.open(name)
        sources.append(
            SourceInfo(
                name=name,
                kind="files",
                files=len(files),
                size_bytes=sum(file.size for file in files),
                last_written=max((moment(file.clock.written) for file in files), default=None),
            )
        )
    if logs.open_journal("", needed=not sources):
        units = filter(logs.may_read, journal.units())
        sources += [SourceInfo(name=unit, kind="journal") for unit in units]
    return fit(Sources(sources=sources, coverage=logs.coverage()), "sources")

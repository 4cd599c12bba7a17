"""Queries on conversations and their events."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, delete, exists, select, text

from ops_assistant.agent.events import Event, TurnEnded, TurnStarted
from ops_assistant.store.tables import conversations, events
from ops_common.text import one_line

MAX_HEADINGS = 200

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
# Building a query takes longer than running one of these.
_HEADING = select(conversations).where(conversations.c.id == bindparam("key"))
_AFTER = (
    select(events.c.id, events.c.turn_id, events.c.body)
    .where(events.c.conversation_id == bindparam("key"), events.c.id > bindparam("last_id"))
    .order_by(events.c.id)
)
# Every turn writes through these, so they too are built once, in SQL that both databases know.
# SQLAlchemy has only a separate upsert for each.
_TOUCH = text(
    "INSERT INTO conversations (id, owner, title, updated_at) "
    "VALUES (:id, :owner, :title, :updated_at) "
    "ON CONFLICT (id) DO UPDATE SET updated_at = excluded.updated_at"
)
_ADD = text(
    "INSERT INTO events (conversation_id, id, turn_id, type, body, words) "
    "VALUES (:conversation_id, :id, :turn_id, :type, :body, :words) ON CONFLICT DO NOTHING"
)


@dataclass(frozen=True, slots=True)
class Entry:
    """An event in its place in a conversation."""

    id: int
    """Microseconds since the epoch, strictly rising. A counter could repeat after a crash."""
    conversation_id: str
    turn_id: str
    event: Event

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.id / 1e6, UTC)


@dataclass(frozen=True)
class Heading:
    id: str
    owner: str
    title: str
    updated_at: float = 0


def heading(db: Connection, conversation_id: str) -> Heading | None:
    found = db.execute(_HEADING, {"key": conversation_id}).first()
    return Heading(*found) if found else None


def entries_after(db: Connection, conversation_id: str, last_id: int) -> list[Entry] | None:
    """None where there is no such conversation."""
    rows = db.execute(_AFTER, {"key": conversation_id, "last_id": last_id})
    entries = [
        Entry(entry_id, conversation_id, turn_id, _EVENT.validate_json(body))
        for entry_id, turn_id, body in rows
    ]
    return entries if entries or heading(db, conversation_id) else None


def append(db: Connection, *additions: tuple[Heading, Sequence[Entry]]) -> None:
    """Entries that are there already stay as they are: a write that seemed to fail may not have."""
    touched = [
        vars(heading) | {"updated_at": entries[-1].time.timestamp()}
        for heading, entries in additions
    ]
    rows = [
        {
            "conversation_id": entry.conversation_id,
            "id": entry.id,
            "turn_id": entry.turn_id,
            "type": entry.event.type,
            "body": entry.event.model_dump_json(),
            "words": _words_of(entry.event),
        }
        for _, entries in additions
        for entry in entries
    ]
    db.execute(_TOUCH, touched)
    db.execute(_ADD, rows)


def headings(db: Connection, owner: str, search: str = "") -> list[Heading]:
    """The newest first. Each word of `search` must stand in some question or answer."""
    query = select(conversations).where(conversations.c.owner == owner)
    said = (events.c.conversation_id == conversations.c.id) & events.c.words.is_not(None)
    for word in _folded(search).split():
        query = query.where(exists().where(said, events.c.words.contains(word, autoescape=True)))
    rows = db.execute(query.order_by(conversations.c.updated_at.desc()).limit(MAX_HEADINGS))
    return [Heading(*row) for row in rows]


def remove(db: Connection, conversation_id: str) -> None:
    db.execute(delete(conversations).where(conversations.c.id == conversation_id))


def _words_of(event: Event) -> str | None:
    match event:
        case TurnStarted(text=said) | TurnEnded(answer=said):
            return _folded(said)
        case _:
            return None


def _folded(said: str) -> str:
    # SQLite ignores the case of ASCII letters only. Backslashes are mostly Markdown's escapes.
    return one_line(said).casefold().replace("\\", "")

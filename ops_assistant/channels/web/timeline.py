"""A conversation as a Markdown incident timeline."""

import json
from collections.abc import Iterator
from itertools import groupby
from textwrap import indent
from typing import Any

from markdown_it import MarkdownIt

from ops_assistant.agent.events import (
    ConfirmationAnswered,
    ConfirmationAsked,
    Event,
    Notice,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    TurnStarted,
)
from ops_assistant.conversations.conversation import Conversation
from ops_assistant.markdown import block, code, plain
from ops_common.questions import is_yes
from ops_common.text import printable

_parser = MarkdownIt()


def timeline(conversation: Conversation) -> str:
    heading = conversation.heading
    calls = {
        entry.event.call.id: entry.event
        for entry in conversation.entries
        if isinstance(entry.event, ToolStarted)
    }
    forms = {
        entry.event.confirmation_id: entry.event.form
        for entry in conversation.entries
        if isinstance(entry.event, ConfirmationAsked)
    }
    parts = [f"# Incident timeline: {plain(heading.title)}"]
    for day, entries in groupby(conversation.entries, key=lambda entry: entry.time.date()):
        parts.append(f"## {day} (UTC)")
        for entry in entries:
            if text := "\n\n".join(_tell(entry.event, heading.owner, calls, forms)):
                parts.append(f"- **{entry.time:%H:%M:%S}** {indent(text, '  ').lstrip()}")
    return "\n\n".join(parts) + "\n"


def _tell(
    event: Event, owner: str, calls: dict[str, ToolStarted], forms: dict[str, dict[str, Any]]
) -> Iterator[str]:
    match event:
        case TurnStarted():
            yield f"{plain(event.user)} asked: {plain(event.text)}"
        case ToolFinished() if (started := calls[event.call_id]).parent_id is None:
            arguments = json.dumps(started.call.arguments, ensure_ascii=False)
            call = code(f"{event.name} {arguments}".removesuffix(" {}"))
            place = f" on {plain(event.host)}" if event.host else ""
            yield f"{call}{place} {'took' if event.ok else 'failed after'} {event.seconds:.2f} s."
            if not event.ok:
                yield block(event.output)
        case ConfirmationAsked():
            yield f"{plain(event.host)} asked for a confirmation:"
            yield block(event.summary)
        case ConfirmationAnswered():
            agreed = is_yes(event, forms[event.confirmation_id])
            yield f"{plain(owner)} {'confirmed' if agreed else 'declined'}."
        case Notice():
            yield f"Note: {plain(event.text)}"
        case TurnEnded():
            yield f"The {event.planner} planner answered:"
            yield _quoted(printable(event.answer))


def _quoted(answer: str) -> str:
    """A viewer would fetch an image or run HTML, so an answer with either is shown as source."""
    quote = indent(answer, "> ", lambda _: True)
    tokens = [inner for token in _parser.parse(quote) for inner in (token, *(token.children or ()))]
    is_active = any(token.type in ("image", "html_inline", "html_block") for token in tokens)
    # A link definition reaches across the whole file, and could complete another answer's image.
    return block(answer) if is_active or "]:" in answer else quote

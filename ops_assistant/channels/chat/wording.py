"""What the bot says about a turn, in Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ops_assistant.agent.events import (
    ConfirmationAnswered,
    ConfirmationAsked,
    Event,
    Notice,
    ToolFinished,
    ToolProgress,
    ToolStarted,
    TurnEnded,
)
from ops_assistant.channels.chat.platform import Button, Confirm, Decide
from ops_assistant.markdown import block, code, plain
from ops_common.questions import is_yes

WORKING = "Working on it…"
INTERRUPTED = "The hub stopped while it followed this. Check the service before you try again."
PROGRESS_LINES = 6
# Another vendor's tool must not put a summary of its own above an Approve button.
OPERATION_TOOLS = ("restart_service", "get_operation")
SIGNATURES = {"built-in": "*Built-in planner*", "model": "*Language model*"}


@dataclass(frozen=True)
class Message:
    markdown: str
    buttons: Sequence[Button] = ()


def progress(events: Sequence[Event]) -> str:
    lines: dict[str, str] = {}
    for event in events:
        match event:
            case ToolStarted(call=call):
                lines[call.id] = f"- {code(call.name)} running"
            case ToolProgress(message=str(message)):
                lines[event.call_id] = f"- {plain(message)}"
            case ToolFinished():
                lines[event.call_id] = f"- {code(event.name)} {'done' if event.ok else 'failed'}"
    return "\n".join([WORKING, *list(lines.values())[-PROGRESS_LINES:]])


def outcome(events: Sequence[Event], conversation_id: str) -> list[Message]:
    """The answer, and a card for each thing that waits for a person."""
    cards = [_approval_card(host, operation) for host, operation in pending_operations(events)]
    ended = events[-1]
    if not isinstance(ended, TurnEnded):
        asked = (event for event in events if isinstance(event, ConfirmationAsked))
        cards += [_confirmation_card(question, conversation_id) for question in asked]
        return cards or [Message("Noted. Another confirmation is still open.")]
    if cards and ended.planner == "built-in":
        return cards  # Its answer would only repeat them.
    return [Message(answer(events, ended)), *cards]


def answer(events: Sequence[Event], ended: TurnEnded) -> str:
    notices = (f"Note: {plain(event.text)}" for event in events if isinstance(event, Notice))
    return "\n\n".join([ended.answer, *notices, SIGNATURES[ended.planner]])


def pending_operations(events: Sequence[Event]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each operation that waits for approval, once, with its host."""
    results = (event for event in events if isinstance(event, ToolFinished) and event.structured)
    latest = {
        (result.host, result.data["operation_id"]): result.data
        for result in results
        if result.host and result.name in OPERATION_TOOLS
    }
    for (host, _), operation in latest.items():
        if operation["outcome"] == "pending_approval":
            yield host, operation


def result_of(operation: dict[str, Any]) -> str:
    lines = "\n".join(operation["last_log_lines"])
    return f"{plain(operation['message'])}\n\n{block(lines) if lines else ''}"


def closed_approval(operation: dict[str, Any]) -> str:
    approved = operation["decided_by"] and operation["outcome"] != "declined"
    verdict = f"Approved by {operation['decided_by']}." if approved else operation["message"]
    return _card(operation["summary"], verdict)


def closed_confirmation(
    asked: ConfirmationAsked, answered: ConfirmationAnswered | None, user: str
) -> str:
    verdict = "Confirmed" if is_yes(answered, asked.form) else "Cancelled"
    return _card(asked.summary, f"{verdict} by {user}." if answered else "No longer open.")


def how_to_be_linked(platform: str, person: str) -> str:
    entry, section = code(f"{person}: YOUR_ACCOUNT"), code(f"{platform}.users")
    return (
        f"Your {platform.title()} account is not linked to ops-assistant. Ask its administrator "
        f"to add {entry} under {section} in its settings."
    )


def _card(summary: str, state: str) -> str:
    return f"{block(summary)}\n\n{plain(state)}"


def _confirmation_card(asked: ConfirmationAsked, conversation_id: str) -> Message:
    def button(yes: bool) -> Confirm:
        return Confirm(
            conversation_id=conversation_id, confirmation_id=asked.confirmation_id, yes=yes
        )

    until = f", until {asked.expires_at:%H:%M} UTC" if asked.expires_at else ""
    return Message(
        _card(asked.summary, f"Only the person who asked can answer{until}."),
        [Button("Confirm", button(True), "danger"), Button("Cancel", button(False))],
    )


def _approval_card(host: str, operation: dict[str, Any]) -> Message:
    def button(yes: bool) -> Decide:
        return Decide(host=host, operation_id=operation["operation_id"], yes=yes)

    return Message(
        _card(operation["summary"], operation["message"]),
        [Button("Approve", button(True), "danger"), Button("Reject", button(False))],
    )

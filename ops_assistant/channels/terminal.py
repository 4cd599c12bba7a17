"""One turn in a terminal. The answer goes to standard output, all else to standard error."""

import asyncio
import json
import sys
import termios
from typing import assert_never

from rich.console import Console

from ops_assistant.agent.events import (
    ConfirmationAnswered,
    ConfirmationAsked,
    Event,
    Notice,
    ResultShortened,
    StepPlanned,
    TextDelta,
    ToolFinished,
    ToolProgress,
    ToolStarted,
    TurnEnded,
    TurnPaused,
    TurnStarted,
)
from ops_assistant.agent.loop import Agent
from ops_assistant.agent.turn import Turn, new_id
from ops_common.identity import Caller
from ops_common.text import one_line, printable

_status = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


async def converse(agent: Agent, caller: Caller, question: str) -> Turn:
    turn = Turn(new_id(), _show_progress)
    turn.emit(TurnStarted(user=caller.user, text=question))
    await agent.advance(turn, caller)
    while waiting := turn.open_confirmations:
        turn.emit(await _confirm(waiting[0], turn))
        await agent.advance(turn, caller)
    return turn


def print_answer(ended: TurnEnded) -> None:
    answer = printable(ended.answer)
    if sys.stdout.isatty():
        from rich.markdown import Markdown

        Console().print(Markdown(answer, hyperlinks=False))
    else:
        print(answer)
    _say(f"Answered by the {ended.planner} planner.")


def print_json(turn: Turn, ended: TurnEnded) -> None:
    results = turn.results
    calls = [started.call for started in turn.of(ToolStarted)]
    report = ended.model_dump(mode="json", exclude={"type"}) | {
        "tool_calls": [
            {"name": call.name, "arguments": call.arguments, "ok": results[call.id].ok}
            for call in calls
        ],
        "notices": [notice.text for notice in turn.of(Notice)],
    }
    print(json.dumps(report, indent=2))


def _show_progress(event: Event) -> None:
    match event:
        case ToolStarted(call=call, parent_id=parent_id):
            arguments = json.dumps(call.arguments, ensure_ascii=False) if call.arguments else ""
            _say(f"> {call.name} {arguments}", indent=2 if parent_id else 0)
        case ToolProgress(message=message):
            if message:
                _say(message, indent=2)
        case Notice(text=text):
            _say(text, "yellow")
        case TurnStarted() | TextDelta() | StepPlanned() | ToolFinished() | ResultShortened():
            pass
        case ConfirmationAsked() | ConfirmationAnswered() | TurnPaused() | TurnEnded():
            pass
        case _:
            assert_never(event)


def _say(text: str, style: str = "dim", indent: int = 0) -> None:
    # One line, so that nothing a model or a log says can pass for the confirmation.
    _status.print(" " * indent + one_line(text), style=style)


async def _confirm(asked: ConfirmationAsked, turn: Turn) -> ConfirmationAnswered:
    _status.print(f"\n{printable(asked.summary)}\n", style="bold")
    if not sys.stdin.isatty():
        turn.notice("Only a person at a terminal can confirm, and standard input is not one.")
        return ConfirmationAnswered(confirmation_id=asked.confirmation_id, action="cancel")
    # Whatever was typed or pasted before the summary appeared is no answer to it.
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
    _status.print("Confirm? [y/N] ", end="")
    agreed = (await _read_line()).strip().lower() in ("y", "yes")
    return ConfirmationAnswered(
        confirmation_id=asked.confirmation_id,
        action="accept" if agreed else "decline",
        content={"confirm": agreed},
    )


async def _read_line() -> str:
    # Not in a thread, which Ctrl-C could not end.
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    return sys.stdin.readline()

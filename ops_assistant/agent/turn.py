"""One question and all that followed from it, as a view over its events."""

from collections.abc import Callable, Iterable
from secrets import token_hex
from typing import TypeVar

from ops_assistant import metrics
from ops_assistant.agent.events import (
    ConfirmationAnswered,
    ConfirmationAsked,
    EndReason,
    Event,
    Notice,
    StepPlanned,
    ToolCall,
    ToolFinished,
    TurnEnded,
    TurnStarted,
    Usage,
)
from ops_common.results import Finding

E = TypeVar("E")


def new_id() -> str:
    return token_hex(12)


class Turn:
    def __init__(
        self, turn_id: str, publish: Callable[[Event], None], events: Iterable[Event] = ()
    ) -> None:
        self.id = turn_id
        self.events = list(events)
        self._publish = publish

    def emit(self, event: Event) -> None:
        self.events.append(event)
        self._publish(event)

    def notice(self, text: str) -> None:
        if (notice := Notice(text=text)) not in self.of(Notice):
            self.emit(notice)

    def end(self, reason: EndReason, answer: str) -> None:
        steps = self.steps
        usage = Usage(
            input_tokens=sum(step.usage.input_tokens for step in steps),
            output_tokens=sum(step.usage.output_tokens for step in steps),
        )
        planner = steps[-1].planner if steps else "built-in"
        metrics.TURNS.labels(planner, reason).inc()
        self.emit(
            TurnEnded(
                reason=reason, answer=answer, planner=planner, findings=self.findings, usage=usage
            )
        )

    def of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if type(event) is kind]

    @property
    def question(self) -> str:
        return self.of(TurnStarted)[0].text

    @property
    def steps(self) -> list[StepPlanned]:
        return self.of(StepPlanned)

    @property
    def calls(self) -> list[ToolCall]:
        """The calls that a planner asked for, without those made on their behalf."""
        return [call for step in self.steps for call in step.calls]

    @property
    def results(self) -> dict[str, ToolFinished]:
        return {result.call_id: result for result in self.of(ToolFinished)}

    @property
    def evidence(self) -> list[tuple[ToolCall, ToolFinished]]:
        results = self.results
        return [(call, results[call.id]) for call in self.calls if call.id in results]

    @property
    def findings(self) -> tuple[Finding, ...]:
        found = [finding for _, result in self.evidence for finding in _findings_in(result)]
        return tuple({finding.summary: finding for finding in found}.values())

    @property
    def open_confirmations(self) -> list[ConfirmationAsked]:
        answered = {answer.confirmation_id for answer in self.of(ConfirmationAnswered)}
        asked = [] if self.ended else self.of(ConfirmationAsked)
        return [question for question in asked if question.confirmation_id not in answered]

    @property
    def runnable_calls(self) -> list[ToolCall]:
        """Unfinished calls that wait for nobody."""
        waiting = {question.call_id for question in self.open_confirmations}
        return [call for call in self.calls if call.id not in waiting | self.results.keys()]

    def answer_for(self, call: ToolCall) -> tuple[ConfirmationAsked, ConfirmationAnswered] | None:
        """The call's latest question, with the person's answer."""
        asked = {q.confirmation_id: q for q in self.of(ConfirmationAsked) if q.call_id == call.id}
        answers = [a for a in self.of(ConfirmationAnswered) if a.confirmation_id in asked]
        return (asked[answers[-1].confirmation_id], answers[-1]) if answers else None

    @property
    def ended(self) -> TurnEnded | None:
        last = self.events[-1]
        return last if isinstance(last, TurnEnded) else None


def _findings_in(result: ToolFinished) -> list[Finding]:
    try:
        return [Finding.model_validate(item) for item in result.data.get("findings", [])]
    except (ValueError, TypeError):
        return []  # Another vendor's tool may mean something else by the word.

"""Decides who plans a turn when there is a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import structlog

from ops_assistant.agent.events import StepPlanned
from ops_assistant.agent.loop import Planner
from ops_assistant.agent.tools import Tool
from ops_assistant.agent.turn import Turn
from ops_assistant.planners.builtin.answers import language_of
from ops_assistant.planners.builtin.routing import is_slash_command
from ops_assistant.planners.model.exchange import ModelError
from ops_assistant.planners.model.planner import ModelPlanner

log = structlog.get_logger()


@dataclass(frozen=True)
class ModelFirst:
    """Outages come together, so an answer never depends on the model."""

    model: ModelPlanner
    built_in: Planner

    async def plan(self, turn: Turn, earlier: Sequence[Turn], tools: Sequence[Tool]) -> StepPlanned:
        if is_slash_command(turn.question):
            return await self.built_in.plan(turn, earlier, tools)
        if all(step.planner == "model" for step in turn.steps):
            try:
                return await self.model.plan(turn, earlier, tools)
            except ModelError as error:
                log.warning("model failed", problem=str(error))
                turn.notice(f"{error} The built-in planner took over.")
        return _saying_so(await self.built_in.plan(turn, earlier, tools), turn)

    def conclude(self, turn: Turn) -> StepPlanned:
        step = self.built_in.conclude(turn)
        return step if is_slash_command(turn.question) else _saying_so(step, turn)


def _saying_so(step: StepPlanned, turn: Turn) -> StepPlanned:
    if step.calls:
        return step
    note = language_of(turn.question)(
        "The language model gave no answer, so the built-in planner wrote this one.",
        "语言模型没有给出回答，本回答由内置规划器（built-in planner）生成。",
    )
    return step.model_copy(update={"text": f"{step.text}\n\n{note}"})

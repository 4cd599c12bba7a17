"""Builds the agent that `serve` and `ask` share."""

import click

from ops_assistant.agent.loop import Agent, Planner
from ops_assistant.agent.tools import Toolbox
from ops_assistant.planners.builtin.planner import BuiltInPlanner
from ops_assistant.planners.model.catalogue import Searchable
from ops_common.settings import Settings

model_option = click.option("--model", metavar="NAME", help="Use this language model.")


def with_model(settings: Settings, name: str | None) -> Settings:
    if name is None:
        return settings
    return settings.model_copy(update={"model": settings.model.model_copy(update={"name": name})})


def build_agent(settings: Settings, toolbox: Toolbox) -> Agent:
    return Agent(_planner(settings), Searchable(toolbox), settings.agent)


def _planner(settings: Settings) -> Planner:
    if not settings.model.name:
        return BuiltInPlanner()
    # Importing openai takes a second.
    from ops_assistant.planners.choice import ModelFirst
    from ops_assistant.planners.model.planner import ModelPlanner

    return ModelFirst(ModelPlanner(settings.model), BuiltInPlanner())

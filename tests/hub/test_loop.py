from ops_assistant.agent.events import Notice, TurnStarted
from ops_assistant.agent.loop import Agent
from ops_assistant.agent.turn import Turn
from ops_assistant.planners.builtin.planner import BuiltInPlanner
from ops_common.identity import Caller
from ops_common.settings.agent import AgentSettings
from tests.hub.slow_server import slow_fleet


async def test_a_turn_that_runs_out_of_time_says_so():
    turn = Turn("turn", publish=lambda _: None, events=[TurnStarted(user="alice", text="/disk")])
    async with slow_fleet() as fleet:
        agent = Agent(BuiltInPlanner(), fleet, limits=AgentSettings(max_seconds=1))
        await agent.advance(turn, Caller("alice", "test"))
    assert (turn.ended.reason, turn.ended.answer) == ("time_limit", "Cut short.")
    assert "time limit" in turn.of(Notice)[0].text

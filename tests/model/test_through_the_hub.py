"""A real hub with its real servers, and a scripted model."""

import pytest

from tests.support.hub import RunningHub, of_type, only
from tests.support.scripted_model import Failure, call, tool_results


@pytest.fixture(scope="module")
def hub(tmp_path_factory, model):
    with RunningHub(tmp_path_factory.mktemp("hub"), demo=False, model=model.settings) as hub:
        yield hub


def test_the_model_calls_tools_and_streams_its_answer(hub, model):
    model.script([call("get_memory_info"), call("get_disk_usage")], "There is room to spare.")
    events = hub.ask("alice", "how much room is left?")
    ended = only(events, "turn_ended")
    assert (ended["answer"], ended["planner"]) == ("There is room to spare.", "model")
    assert ended["usage"] == {"input_tokens": 200, "output_tokens": 20}
    assert "".join(delta["text"] for delta in of_type(events, "text_delta")) == ended["answer"]
    outputs = {result["output"] for result in of_type(events, "tool_finished")}
    assert set(tool_results(model.requests[1])) == outputs


def test_a_failing_model_hands_over(hub, model):
    model.script(then=Failure(503))
    ended = only(hub.ask("alice", "how is the memory?"), "turn_ended")
    assert ended["planner"] == "built-in"
    assert "built-in planner" in ended["answer"]

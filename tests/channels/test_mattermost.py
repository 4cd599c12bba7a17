import pytest

from tests.support.chat import fresh
from tests.support.mattermost import COMMAND_TOKEN


def test_a_replayed_webhook_runs_once(mattermost, channel, model):
    model.script("Once.", "Next.")
    post_id = fresh("post")
    mattermost.say("rita", "hello there", channel, post_id=post_id)
    mattermost.wait_for(channel, "Once.")
    mattermost.say("rita", "hello there", channel, post_id=post_id)
    mattermost.say("rita", "something else", channel)
    mattermost.wait_for(channel, "Next.")
    assert "something else" in model.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize("token", [{}, {"token": ""}, {"token": "é"}, {"token": [COMMAND_TOKEN]}])
def test_a_message_without_the_token_is_refused(hub, token):
    fields = {"user_id": "Ualice", "channel_id": "C1", "text": "/services"}
    assert hub.http.post("/mattermost/messages", json=fields | token).status_code == 401


@pytest.mark.parametrize("path", ["/mattermost/messages", "/mattermost/actions"])
@pytest.mark.parametrize("body", [b"", b"{", b"\xff", f"token={COMMAND_TOKEN}&user_id=../x"])
def test_a_malformed_body_is_refused(hub, path, body):
    assert 400 <= hub.http.post(path, content=body).status_code < 500


def test_a_button_whose_context_was_changed_is_refused(mattermost, hub, channel):
    mattermost.say("alice", "/restart web", channel)
    card = mattermost.wait_for(channel, "Restart web")
    context = card.buttons["Cancel"]["integration"]["context"]
    changed = context | {"signed": context["signed"].replace("false", "true")}
    click = {"user_id": "Ualice", "post_id": card.id, "context": changed}
    assert hub.http.post("/mattermost/actions", json=click).status_code == 401

import json
import signal
import threading
import time

import pytest

from tests.support.hub import RunningHub
from tests.support.program import wait_until
from tests.support.scripted_model import Raw, chunk
from tests.support.slack import APP_TOKEN, SlackStandIn, message_event, signed


def post(hub, body, headers=None):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return hub.http.post(
        "/slack/events", content=body, headers=signed(body) if headers is None else headers
    )


def test_the_challenge_is_answered(hub):
    assert post(hub, {"type": "url_verification", "challenge": "c1"}).json() == {"challenge": "c1"}


@pytest.mark.parametrize("socket_mode", [False, True])
def test_an_event_delivered_three_times_runs_once(slack, channel, model, socket_mode):
    slack.socket_mode, go = socket_mode, threading.Event()
    model.script(Raw(go, chunk("stop", content="Once.")), "Next.")
    event = message_event("rita", "hello there", channel)
    slack.deliver("events_api", event)  # Acknowledged while the model is stuck.
    slack.deliver("events_api", event, **{"X-Slack-Retry-Num": "1"})
    go.set()
    slack.wait_for(channel, "Once.")
    slack.deliver("events_api", event, **{"X-Slack-Retry-Num": "2"})
    # A retry of an event that never arrived is not dropped.
    slack.deliver(
        "events_api", message_event("rita", "again", channel), **{"X-Slack-Retry-Num": "1"}
    )
    slack.wait_for(channel, "Next.")
    assert len(model.requests) == len(slack.posted(channel)) == 2


def test_direct_messages_are_answered_and_bots_and_chatter_are_not(slack, channel, model):
    model.script("Found.")
    slack.say("rita", "from a bot", channel, bot_id="B2")
    slack.say(
        "rita", "edited", channel, type="message", channel_type="im", subtype="message_changed"
    )
    slack.say("rita", "not to the bot", channel, type="message", channel_type="channel")
    slack.say("rita", "", channel, type="reaction_added")
    typed = "is <http://api.service|api.service> &lt; 5 &amp;amp; up?"
    slack.say("rita", typed, channel, type="message", channel_type="im")
    slack.wait_for(channel, "Found.")
    (request,) = model.requests
    assert "is api.service < 5 &amp; up?" in request["messages"][-1]["content"]


def test_the_answer_outlasts_a_rate_limit_and_an_outage(slack, channel):
    slack.failures.extend([429, 503])
    slack.say("rita", "/help", channel)
    slack.wait_for(channel, "/why")
    assert len(slack.posted(channel)) == 1


def test_socket_mode_follows_a_refresh(slack, channel):
    slack.socket_mode = True
    slack.refresh_socket()
    slack.say("rita", "", channel)
    slack.wait_for(channel, "/why")


@pytest.mark.parametrize(
    "headers",
    [
        {},
        signed(b"{}", secret="another"),
        signed(b"{}", timestamp=int(time.time()) - 400),
        signed(b"{}", timestamp="soon"),
        signed(b"{}", timestamp="9" * 400),
        signed(b"{ }"),
        signed(b"{}") | {"X-Slack-Signature": "v0=é".encode()},
    ],
)
def test_a_bad_signature_is_refused(hub, headers):
    assert post(hub, b"{}", headers).status_code == 401


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"\xff\xfe",
        b"payload=%7B",
        b"payload=5",
        b"command=/ops",
        b'{"a":' * 5000,
        b"{" + b" " * 5_000_000 + b"}",
        {"type": "event_callback", "event": 5},
        {"type": "event_callback", "event": {"type": "app_mention"}},
        {"type": "event_callback", "event": {"type": "app_mention", "user": ["U1"], "text": 5}},
        {"type": "block_actions", "actions": [{"action_id": "a", "value": "{}"}], "user": {}},
        {"type": "block_actions", "actions": 5},
        message_event("rita", "\ud800", "C1"),
    ],
    ids=lambda body: ascii(body)[:60],
)
def test_a_malformed_body_is_refused(hub, body):
    assert 400 <= post(hub, body).status_code < 500


def test_a_question_outlives_slacks_outage_and_the_hubs_crash(tmp_path, model):
    slack, stuck = SlackStandIn(), threading.Event()
    model.script(Raw(stuck), "Back again.")
    settings = slack.settings | {"app_token": APP_TOKEN}
    with RunningHub(tmp_path, demo=False, model=model.settings, slack=settings) as hub:
        slack.hub = hub
        slack.say("rita", "anyone there?", "C1")
        wait_until(lambda: model.requests)
        with slack:
            message = slack.wait_for("C1", "Working")
            slack.say("rita", "/help", "C2")  # By its answer, the first message's id is stored.
            slack.wait_for("C2", "/why")
            hub.stop(signal.SIGKILL)
            stuck.set()
            hub.start()
            assert slack.wait_for("C1", "Back again.") is message
            assert len(slack.messages) == 2

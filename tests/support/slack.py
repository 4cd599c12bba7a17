"""A local Slack: the Web API with its documented limits, and both ways of delivering events."""

import asyncio
import hmac
import json
import re
import time
from collections import defaultdict, deque
from urllib.parse import urlencode

from aiohttp import web

from tests.support.chat import PEOPLE, ChatStandIn, Message, fresh
from tests.support.program import wait_until

SECRET = "8f742231b10e8888abcd99yyyzzz85a5"
BOT_TOKEN = "xoxb-stand-in"
APP_TOKEN = "xapp-stand-in"
ACK_SECONDS = 3
# Calls, and the seconds in which they are allowed.
RATES = {"chat.postMessage": (1, 1), "chat.update": (50, 60), "chat.postEphemeral": (100, 60)}


def signed(body, *, secret=SECRET, timestamp=None):
    timestamp = str(int(time.time()) if timestamp is None else timestamp)
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hexdigest()
    return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={digest}"}


def message_event(user, text, channel, thread=None, **fields):
    event = {
        "type": "app_mention",
        "user": f"U{user}",
        "text": f"<@UBOT> {text}",
        "channel": channel,
        "ts": fresh("1700000000."),
        **({"thread_ts": thread} if thread else {}),
    }
    envelope = {"type": "event_callback", "team_id": "T1", "event_id": fresh("Ev")}
    return envelope | {"event": event | fields}


class SlackStandIn(ChatStandIn):
    def __init__(self):
        super().__init__()
        self.socket_mode = False
        """How `say`, `command` and `click` reach the hub."""
        self.failures = deque()
        """The statuses with which the next calls fail."""
        self.socket = None
        self.settings = {
            "signing_secret": SECRET,
            "bot_token": BOT_TOKEN,
            "users": PEOPLE,
            "api_url": f"{self.url}/api",
        }
        self._calls = defaultdict(list)
        self._acks = {}
        self._socket_paths = []

    def say(self, user, text, channel, thread=None, **fields):
        """Returns the id of the thread in which the answer belongs."""
        payload = message_event(user, text, channel, thread, **fields)
        self.deliver("events_api", payload)
        return thread or payload["event"]["ts"]

    def command(self, user, text, channel):
        fields = {"user_id": f"U{user}", "user_name": "alice", "channel_id": channel, "text": text}
        self.deliver("slash_commands", {"command": "/ops", "trigger_id": fresh("t"), **fields})

    def click(self, user, message, button):
        payload = {
            "type": "block_actions",
            "trigger_id": fresh("t"),
            "user": {"id": f"U{user}", "username": "alice"},
            "team": None,
            "channel": {"id": message.channel},
            "message": {"ts": message.id}
            | ({"thread_ts": message.thread} if message.thread else {}),
            "actions": [button | {"block_id": "b1"}],
        }
        self.deliver("interactive", payload)

    def deliver(self, kind, payload, **headers):
        if self.socket_mode:
            wait_until(lambda: self.socket)
            self.run(self.send_envelope(kind, payload))
            return
        if kind == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = {"payload": json.dumps(payload)} if kind == "interactive" else payload
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        headers |= signed(body.encode()) | {"Content-Type": content_type, "Host": "ops.example"}
        response = self.hub.http.post(
            "/slack/events", content=body, headers=headers, timeout=ACK_SECONDS
        )
        assert response.status_code == 200, response.text

    async def send_envelope(self, kind, payload):
        envelope_id = fresh("envelope")
        acknowledged = self._acks[envelope_id] = asyncio.Event()
        await self.socket.send_json({"type": kind, "envelope_id": envelope_id, "payload": payload})
        await asyncio.wait_for(acknowledged.wait(), ACK_SECONDS)

    def refresh_socket(self):
        """Slack asks for a new connection every few hours. Here its first address is dead."""
        self._socket_paths.append("expired")
        old = wait_until(lambda: self.socket)
        self.run(old.send_json({"type": "disconnect", "reason": "refresh_requested"}))
        wait_until(lambda: self.socket not in (old, None))

    def routes(self):
        return [web.post("/api/{method}", self._api), web.get("/socket", self._socket)]

    async def _socket(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.socket = socket
        async for frame in socket:
            self._acks.pop(frame.json()["envelope_id"]).set()
        if self.socket is socket:
            self.socket = None
        return socket

    async def _api(self, request):
        method = request.match_info["method"]
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if request.headers.get("Authorization") != f"Bearer {token}":
            return self._refuse("invalid_auth")
        if method == "apps.connections.open":
            path = self._socket_paths.pop() if self._socket_paths else "socket"
            return _ok(url=f"ws://127.0.0.1:{self.port}/{path}")
        if self.failures:
            return _failure(self.failures.popleft())
        fields = await request.json()
        if method == "conversations.open":
            return _ok(channel={"id": f"D{fields['users']}"})
        if fields["channel"] in self.closed_channels:
            return web.json_response({"ok": False, "error": "not_in_channel"})
        if self._is_too_fast(method, fields["channel"]):
            self.violations.append(f"{method} ratelimited")
            return _failure(429)
        if problem := next(_problems(method, fields), None):
            return self._refuse(problem)
        return self._write(method, fields)

    def _write(self, method, fields):
        blocks = fields["blocks"]
        text = "\n".join(block["text"]["text"] for block in blocks if "text" in block)
        buttons = {b["text"]["text"]: b for block in blocks for b in block.get("elements", [])}
        if method == "chat.update":
            message = self.by_id(fields["ts"]).write(text, buttons)
        else:
            place = fields["channel"], fields.get("thread_ts")
            message = Message(fresh("1800000000."), *place, only_for=fields.get("user"))
            self.messages.append(message.write(text, buttons))
        return _ok(channel=message.channel, ts=message.id)

    def _is_too_fast(self, method, channel):
        calls, seconds = RATES[method]
        earlier = self._calls[method, channel if method == "chat.postMessage" else None]
        if len(earlier) >= calls and earlier[-calls] > time.monotonic() - seconds:
            return True
        earlier.append(time.monotonic())
        return False

    def _refuse(self, problem):
        self.violations.append(problem)
        return web.json_response({"ok": False, "error": problem})


def _ok(**fields):
    return web.json_response({"ok": True, **fields})


def _failure(status):
    if status == 429:
        body = {"ok": False, "error": "ratelimited"}
        return web.json_response(body, status=429, headers={"Retry-After": "1"})
    return web.Response(status=status, text="<h1>Down</h1>", content_type="text/html")


def _problems(method, fields):
    blocks = fields["blocks"]
    sections = [block["text"] for block in blocks if block["type"] == "section"]
    buttons = [button for block in blocks for button in block.get("elements", [])]
    if len(fields["text"]) > 4000:
        yield "msg_too_long"
    if (
        len(blocks) > 50
        or not all(0 < len(section["text"]) <= 3000 for section in sections)
        or any(len(each["text"]["text"]) > 75 or len(each["value"]) > 2000 for each in buttons)
        or len({each["action_id"] for each in buttons}) < len(buttons)
    ):
        yield "invalid_blocks"
    texts = [fields["text"], *(section["text"] for section in sections)]
    if any(re.search("<|://", text) for text in texts):
        yield "would ping or link"
    unfurls = method == "chat.postMessage" and (
        fields.get("unfurl_links", True) or fields.get("unfurl_media", True)
    )
    if unfurls or not all(section.get("verbatim") for section in sections):
        yield "would unfurl"

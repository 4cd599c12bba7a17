"""A local Mattermost: the part of its REST API that a bot uses, and the requests that it sends."""

import re

from aiohttp import web

from tests.support.chat import PEOPLE, ChatStandIn, Message, fresh

BOT_TOKEN = "bottoken"
COMMAND_TOKEN = "commandtoken"
WEBHOOK_TOKEN = "webhooktoken"
MAX_POST_CHARACTERS = 16_383


class MattermostStandIn(ChatStandIn):
    def __init__(self):
        super().__init__()
        self.settings = {
            "url": self.url,
            "bot_token": BOT_TOKEN,
            "tokens": [COMMAND_TOKEN, WEBHOOK_TOKEN],
            "users": PEOPLE,
        }
        self._roots = {}

    def say(self, user, text, channel, thread=None, post_id=None):
        """An outgoing webhook, which does not tell the thread. Returns the thread's id."""
        post_id = post_id or fresh("post")
        self._roots[post_id] = thread or ""
        fields = {"post_id": post_id, "trigger_word": "ops", "text": f"ops {text}"}
        self._send(user, channel, token=WEBHOOK_TOKEN, **fields)
        return thread or post_id

    def command(self, user, text, channel):
        self._send(user, channel, token=COMMAND_TOKEN, text=text, root_id="", trigger_id=fresh("t"))

    def click(self, user, message, button):
        integration = button["integration"]
        fields = {"user_id": f"U{user}", "post_id": message.id, "trigger_id": fresh("t")}
        body = fields | {"context": integration["context"]}
        self.hub.http.post(integration["url"], json=body).raise_for_status()

    def _send(self, user, channel, **fields):
        fields |= {"user_id": f"U{user}", "user_name": "alice", "channel_id": channel}
        self.hub.http.post("/mattermost/messages", data=fields).raise_for_status()

    def routes(self):
        return [web.route("*", "/api/v4/{path:.*}", self._api)]

    async def _api(self, request):
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}":
            return self._refuse("bad token", 401)
        match request.method, *request.match_info["path"].split("/"):
            case "GET", "users", "me":
                return web.json_response({"id": "bot"})
            case "POST", "channels", "direct":
                return web.json_response({"id": f"D{(await request.json())[1]}"}, status=201)
            case "GET", "posts", post_id:
                return web.json_response({"id": post_id, "root_id": self._roots[post_id]})
            case "POST", "posts":
                return self._create(await request.json())
            case "PUT", "posts", post_id, "patch":
                return self._write(self.by_id(post_id), await request.json())
        return self._refuse(f"no route {request.path}", 404)

    def _create(self, post):
        channel, root = post["channel_id"], post["root_id"]
        if channel in self.closed_channels:
            return web.json_response({"message": "No permission."}, status=403)
        if root and self._roots[root]:
            return self._refuse("Invalid RootId parameter.")
        only_for = channel[1:] if channel.startswith("D") else None
        message = Message(fresh("post"), channel, root or None, only_for=only_for)
        self._roots[message.id] = root
        response = self._write(message, post)
        self.messages.append(message)
        return response

    def _write(self, message, post):
        text = post["message"]
        actions = [action for each in post["props"]["attachments"] for action in each["actions"]]
        if len(text) > MAX_POST_CHARACTERS or not all(each["id"].isalnum() for each in actions):
            return self._refuse("invalid post")
        if re.search(r"(?<!\w)@\w|://", text):
            return self._refuse("would ping or link")
        message.write(text, {action["name"]: action for action in actions})
        return web.json_response({"id": message.id})

    def _refuse(self, problem, status=400):
        self.violations.append(problem)
        return web.json_response({"message": problem}, status=status)

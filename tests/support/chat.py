"""What the stand-ins for Slack and Mattermost share: a local server, and the messages on it."""

import asyncio
import threading
from dataclasses import dataclass, field
from itertools import count

from aiohttp import web

from tests.support.program import free_port, wait_until

# Chat ids and their accounts. The id "mallory" is linked to none.
PEOPLE = {f"U{name}": name for name in ("alice", "bob", "rita", "wes")}

_numbers = count(1)


def fresh(prefix):
    return f"{prefix}{next(_numbers)}"


@dataclass
class Message:
    id: str
    channel: str
    thread: str | None
    text: str = ""
    buttons: dict = field(default_factory=dict)
    only_for: str | None = None
    versions: list = field(default_factory=list)

    def write(self, text, buttons):
        self.buttons, self.text = buttons, text
        self.versions.append(text)
        return self


class ChatStandIn:
    """A subclass has `routes`, `settings`, and what people do: `say`, `command` and `click`."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.hub = None
        self.messages = []
        self.violations = []
        """Calls that the real service would refuse, or that would ping or unfurl."""
        self.closed_channels = set()
        """Channels that the bot is not a member of."""

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        app = web.Application()
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        self.run(self._runner.setup())
        self.run(web.TCPSite(self._runner, "127.0.0.1", self.port).start())
        return self

    def __exit__(self, *_):
        self.run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    def by_id(self, message_id):
        return next(message for message in self.messages if message.id == message_id)

    def posted(self, channel):
        return [each for each in self.messages if each.channel == channel and not each.only_for]

    def wait_for(self, channel, words, *, after=None, seconds=30):
        """The first message that everyone in `channel` sees and that holds `words`."""

        def found():
            messages = self.posted(channel)
            later = messages[messages.index(after) + 1 :] if after else messages
            return next((each for each in later if words in each.text), None)

        return self._wait(found, seconds)

    def wait_for_whisper(self, user, words):
        """Takes the message away, so that a later test does not find it."""
        mine = f"U{user}"
        found = self._wait(
            lambda: next((m for m in self.messages if m.only_for == mine and words in m.text), None)
        )
        self.messages.remove(found)
        return found

    def _wait(self, condition, seconds=30):
        try:
            return wait_until(condition, seconds)
        except AssertionError:
            seen = f"{self.messages[-5:]}\n{self.violations}\n{self.hub.output[-3000:]}"
            raise AssertionError(f"No such message among {seen}") from None

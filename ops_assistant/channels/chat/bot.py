"""The bot on one platform. It stores what arrives, and has each thing answered in an exchange."""

from dataclasses import dataclass

import structlog
from fastapi import APIRouter

from ops_assistant.channels.chat.courier import Courier
from ops_assistant.channels.chat.exchange import Delivery, Exchange
from ops_assistant.channels.chat.platform import Clicked, Platform, RefusedError, Said
from ops_assistant.channels.chat.wording import how_to_be_linked
from ops_assistant.hub import Hub
from ops_assistant.jobs import Checkpoint, Jobs, Queue
from ops_common.identity import Caller

log = structlog.get_logger()


class Bot:
    def __init__(self, hub: Hub, jobs: Jobs, platform: Platform) -> None:
        self.courier = Courier(platform)
        self._hub = hub
        self._inbox = Queue(jobs, platform.name, Delivery, self._handle)

    async def receive(self, delivery_id: str, incoming: Said | Clicked) -> None:
        """Returns when `incoming` is safe to acknowledge. A repeated id is handled once."""
        await self._inbox.add(delivery_id, Delivery(incoming=incoming))

    async def _handle(self, delivery: Delivery, checkpoint: Checkpoint) -> None:
        platform, incoming = self.courier.platform, delivery.incoming
        try:
            if user := platform.users.get(incoming.person):
                caller = Caller(user, via=platform.name)
                await Exchange(self._hub, self.courier, caller, delivery, checkpoint).run()
            else:
                advice = how_to_be_linked(platform.name, incoming.person)
                await self.courier.whisper(incoming.place, incoming.person, advice)
        except RefusedError as error:
            log.error("chat refused a message", platform=platform.name, problem=str(error))


@dataclass(frozen=True)
class ChatChannel:
    bot: Bot
    router: APIRouter
    """Endpoints that check a signature or a token of their own."""

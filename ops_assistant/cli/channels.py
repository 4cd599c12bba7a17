"""Wires the configured channels to the hub."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import APIRouter

from ops_assistant.channels.alerts.app import intake_router
from ops_assistant.channels.alerts.desk import AlertDesk
from ops_assistant.channels.mattermost.app import mattermost_channel
from ops_assistant.channels.webhook import webhook_router
from ops_assistant.hub import Hub
from ops_assistant.jobs import Jobs


@asynccontextmanager
async def running_channels(hub: Hub) -> AsyncIterator[list[APIRouter]]:
    """Yields the endpoints that other programs call."""
    jobs, chats = Jobs(hub.database), []
    async with AsyncExitStack() as stack:
        if slack := hub.settings.slack:
            from ops_assistant.channels.slack.app import slack_channel  # Bolt is slow to import.

            chats.append(await stack.enter_async_context(slack_channel(hub, jobs, slack)))
        if mattermost := hub.settings.mattermost:
            chats.append(await stack.enter_async_context(mattermost_channel(hub, jobs, mattermost)))
        desk = AlertDesk(hub, jobs, [chat.bot.courier for chat in chats])
        routers = [webhook_router(hub, jobs), intake_router(desk), *(chat.router for chat in chats)]
        async with jobs.running():
            yield routers

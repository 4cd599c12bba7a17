"""Where hosts enrol, and where they dial in."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Query, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field

from ops_assistant.joining.invitation import JOIN_PATH, Invitation
from ops_assistant.joining.roster import Roster
from ops_assistant.joining.switchboard import Outbox
from ops_assistant.store import hosts as stored
from ops_assistant.store.database import Database
from ops_common.errors import UserError
from ops_common.identity import verify_token
from ops_common.link.channels import PATH

POLICY_VIOLATION = 1008


class Enrolment(BaseModel):
    token: str = Field(max_length=500)
    public_key: str = Field(pattern=r"^[\w-]{43}=$")


def host_routes(roster: Roster, database: Database, hub_key: str) -> APIRouter:
    router = APIRouter()

    @router.post(JOIN_PATH, status_code=204)
    async def join(body: Enrolment) -> None:
        invitation = Invitation.parse(body.token)
        if invitation.hub_key != hub_key or not await database.run(
            stored.enrol, invitation.name, invitation.secret, body.public_key
        ):
            raise HTTPException(
                403, "This token is used, expired or another hub's. Make a new one."
            )

    async def is_proven(host: str, proof: str) -> bool:
        with suppress(UserError):
            if host not in roster.reserved and (
                key := await database.run(stored.public_key_of, host)
            ):
                return verify_token(proof, key, hub_key).user == host
        return False

    @router.websocket(PATH)
    async def link(
        socket: WebSocket,
        host: str,
        servers: Annotated[str, Query(pattern=r"^[a-z+]{1,60}$")],
        authorization: Annotated[str, Header()],
    ) -> None:
        if not await is_proven(host, authorization.removeprefix("Bearer ")):
            await socket.close(POLICY_VIOLATION)
            return
        await socket.accept()
        async with roster.link(host, servers) as (session, outbox):
            sender = asyncio.create_task(_send(socket, outbox))
            try:
                while (frame := (await socket.receive()).get("text")) is not None:
                    roster.switchboard.from_host(session, frame)
            finally:
                sender.cancel()

    return router


async def _send(socket: WebSocket, outbox: Outbox) -> None:
    with suppress(WebSocketDisconnect):
        while (frame := await outbox.get()) is not None:
            await socket.send_text(frame)
        await socket.close()

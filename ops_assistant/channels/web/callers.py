"""Who sent a request: the owner of its bearer token, or of its sign-in cookie."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request

from ops_assistant.accounts import tokens
from ops_assistant.hub import Hub
from ops_common import personal_tokens
from ops_common.identity import Caller

SESSION_COOKIE = "ops_session"


async def _hub(request: Request) -> Hub:
    hub: Hub = request.app.state.hub
    return hub


TheHub = Annotated[Hub, Depends(_hub)]


async def identify(request: Request, hub: TheHub) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        if user := await hub.database.run(personal_tokens.owner_of, token):
            return Caller(user, via="api")
    elif (session := request.cookies.get(SESSION_COOKIE)) and (
        user := await hub.database.run(tokens.session_user, session)
    ):
        return Caller(user, via="web")
    raise HTTPException(401, "Sign in, or send a valid token.", {"WWW-Authenticate": "Bearer"})


SignedIn = Annotated[Caller, Depends(identify)]

"""Who sent a request: the owner of its bearer token, or of its sign-in cookie."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request

from ops_assistant.accounts import tokens
from ops_assistant.hub import Hub
from ops_common import personal_tokens
from ops_common.identity import VIA_TOKEN, Caller

SESSION_COOKIE = "ops_session"


async def _hub(request: Request) -> Hub:
    hub: Hub = request.app.state.hub
    return hub


TheHub = Annotated[Hub, Depends(_hub)]


async def find_caller(request: Request) -> Caller | None:
    """Asks the database each time, because another process may have revoked the secret."""
    hub = await _hub(request)
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        user = await hub.database.peek(personal_tokens.owner_of, token)
        return Caller(user, via=VIA_TOKEN) if user else None
    if session := request.cookies.get(SESSION_COOKIE):
        stored = await hub.database.peek(tokens.session_caller, session)
        return stored or await hub.database.peek(hub.spare_sessions.owner_of, session)
    return None


async def identify(request: Request) -> Caller:
    if caller := await find_caller(request):
        request.app.state.rate.admit(caller.user)
        return caller
    raise HTTPException(401, "Sign in, or send a valid token.", {"WWW-Authenticate": "Bearer"})


SignedIn = Annotated[Caller, Depends(identify)]


async def _in_browser(caller: SignedIn) -> Caller:
    # A model in an IDE can hold a token, so a token does not show that a person is there.
    if caller.via != "web":
        raise HTTPException(403, "A token cannot do this. Sign in with a browser.")
    return caller


InBrowser = Annotated[Caller, Depends(_in_browser)]


async def _token_owner(caller: SignedIn) -> Caller:
    if caller.via != VIA_TOKEN:
        raise HTTPException(401, "Send a personal token.", {"WWW-Authenticate": "Bearer"})
    return caller


TokenOwner = Annotated[Caller, Depends(_token_owner)]

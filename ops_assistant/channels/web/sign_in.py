"""Signing in by link, password or OpenID provider, and out again."""

import asyncio
from secrets import token_urlsafe
from typing import Annotated
from urllib.parse import quote, unquote

import structlog
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from ops_assistant.accounts import passwords, tokens
from ops_assistant.accounts.openid import OpenIdClient
from ops_assistant.channels.web.callers import SESSION_COOKIE, SignedIn, TheHub
from ops_assistant.hub import Hub
from ops_assistant.store.errors import DatabaseError
from ops_common.errors import UserError
from ops_common.identity import Caller

OPENID_PATH = "/signin/openid"
RETURN_PATH = "/signin/openid/callback"
ATTEMPT_COOKIE = "ops_sign_in"
ATTEMPT_SECONDS = 600

log = structlog.get_logger()
router = APIRouter()


class Credentials(BaseModel):
    name: str = Field(max_length=256, pattern=r"^[^\x00]*$")
    password: str = Field(max_length=passwords.MAX_CHARACTERS)


def openid_client(hub: Hub) -> OpenIdClient | None:
    oidc = hub.settings.auth.oidc
    if oidc is None or oidc.client_id is None:
        return None
    return OpenIdClient(oidc, oidc.client_id, hub.url + RETURN_PATH)


@router.get("/api/signin")
async def ways_to_sign_in(request: Request) -> dict[str, bool]:
    return {"openid": request.app.state.openid is not None}


@router.post("/api/signin", status_code=204)
async def by_password(hub: TheHub, request: Request, response: Response, body: Credentials) -> None:
    check: passwords.PasswordCheck = request.app.state.passwords
    name, address = body.name.strip(), request.client.host if request.client else ""
    if not await check.passes(name, body.password, address):
        # Not the name: people type their password there by mistake.
        log.warning("wrong password", address=address)
        raise HTTPException(401, "The name or the password is wrong.")
    _start_session(hub, response, await _new_session(hub, Caller(name, "web")))


@router.get("/signin")
async def by_link(hub: TheHub, token: str = "") -> Response:
    if caller := await hub.database.run(hub.spare_links.use_up, token):
        session: str | None = await hub.database.run(hub.spare_sessions.issue, caller)
    else:
        session = await hub.database.run(tokens.redeem_link, token)
    if session:
        return _start_session(hub, RedirectResponse("/", 303), session)
    return RedirectResponse("/?failed=link" if token else "/", 303)


@router.get(OPENID_PATH)
async def to_provider(
    hub: TheHub, request: Request, page: Annotated[str, Query(max_length=300)] = ""
) -> Response:
    secret = token_urlsafe(32)
    try:
        url = await asyncio.to_thread(_openid(request).authorization_url, secret)
    except UserError as error:
        return _provider_failed(error)
    attempt = f"{secret}.{quote(page, safe='')}"
    return _set_cookie(hub, RedirectResponse(url, 303), ATTEMPT_COOKIE, attempt, ATTEMPT_SECONDS)


@router.get(RETURN_PATH)
async def from_provider(
    hub: TheHub, request: Request, state: str = "", code: str = "", error: str = ""
) -> Response:
    secret, _, page = request.cookies.get(ATTEMPT_COOKIE, "").partition(".")
    if error:
        return _provider_failed(f"The provider answered {error[:100]!r}.")
    try:
        caller = await asyncio.to_thread(_openid(request).identify, secret, state, code)
    except UserError as refusal:
        return _provider_failed(refusal)
    response = RedirectResponse(f"/#{unquote(page)}" if page else "/", 303)
    response.delete_cookie(ATTEMPT_COOKIE)
    return _start_session(hub, response, await _new_session(hub, caller, from_provider=True))


@router.post("/api/signout", status_code=204)
async def sign_out(hub: TheHub, request: Request, response: Response) -> None:
    session = request.cookies.get(SESSION_COOKIE, "")
    if not await hub.database.run(hub.spare_sessions.use_up, session):
        await hub.database.run(tokens.end_session, session)
    response.delete_cookie(SESSION_COOKIE)


@router.get("/api/me")
async def me(hub: TheHub, caller: SignedIn) -> dict[str, str | int | None]:
    settings = hub.settings
    return {
        "user": caller.user,
        "host": settings.host_name,
        "host_count": len(hub.fleet.hosts),
        "model": settings.model.name,
    }


def _openid(request: Request) -> OpenIdClient:
    client: OpenIdClient | None = request.app.state.openid
    if client is None:
        raise UserError("Single sign-on is off. Set auth.oidc.issuer and auth.oidc.client_id.")
    return client


def _provider_failed(cause: object) -> Response:
    log.warning("single sign-on failed", cause=str(cause))
    return RedirectResponse("/?failed=provider", 303)


async def _new_session(hub: Hub, caller: Caller, *, from_provider: bool = False) -> str:
    try:
        if from_provider:
            return await hub.database.run(tokens.create_provider_session, caller)
        return await hub.database.run(tokens.create_session, caller.user)
    except DatabaseError:
        return await hub.database.run(hub.spare_sessions.issue, caller)


def _start_session(hub: Hub, response: Response, session: str) -> Response:
    return _set_cookie(hub, response, SESSION_COOKIE, session, tokens.SESSION_SECONDS)


def _set_cookie(hub: Hub, response: Response, name: str, value: str, seconds: int) -> Response:
    secure = hub.url.startswith("https:")
    response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=secure)
    return response

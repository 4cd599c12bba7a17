from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ops_assistant.accounts import tokens
from ops_assistant.channels.web.callers import SESSION_COOKIE, SignedIn, TheHub

router = APIRouter()


@router.get("/signin")
async def sign_in_by_link(hub: TheHub, token: str) -> RedirectResponse:
    session = await hub.database.run(tokens.redeem_link, token)
    if session is None:
        return RedirectResponse("/?link=expired", 303)
    response = RedirectResponse("/", 303)
    response.set_cookie(
        SESSION_COOKIE,
        session,
        max_age=tokens.SESSION_SECONDS,
        httponly=True,
        samesite="lax",
        secure=hub.url.startswith("https:"),
    )
    return response


@router.post("/api/signout", status_code=204)
async def sign_out(hub: TheHub, request: Request, response: Response) -> None:
    await hub.database.run(tokens.end_session, request.cookies.get(SESSION_COOKIE, ""))
    response.delete_cookie(SESSION_COOKIE)


@router.get("/api/me")
async def me(hub: TheHub, caller: SignedIn) -> dict[str, str | None]:
    settings = hub.settings
    return {"user": caller.user, "host": settings.host_name, "model": settings.model.name}

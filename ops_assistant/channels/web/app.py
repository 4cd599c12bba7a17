"""The hub's HTTP application."""

from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.routing import Route, WebSocketRoute

from ops_assistant.accounts.passwords import PasswordCheck, ThrottledError
from ops_assistant.channels.alerts import listing as alerts
from ops_assistant.channels.web import chat, history, hosts, monitoring, operations, sign_in, tools
from ops_assistant.channels.web.guards import Guards
from ops_assistant.conversations.conversation import ConflictError
from ops_assistant.conversations.service import NotFoundError
from ops_assistant.fairness import BusyError, Rate
from ops_assistant.hub import Hub
from ops_assistant.store.errors import DatabaseError
from ops_common.access import AccessDeniedError
from ops_common.errors import UserError

STATIC = Path(__file__).with_name("static")
STATUS_CODES: dict[type[Exception], int] = {
    AccessDeniedError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    BusyError: 429,
    ThrottledError: 429,
    DatabaseError: 503,
}


def create_app(hub: Hub, origins: Collection[str], hooks: Sequence[APIRouter] = ()) -> FastAPI:
    """`hooks` are for other programs. They take a signature or a token, and never the cookie."""
    app = FastAPI(
        title="ops-assistant",
        version=version("ops-assistant"),
        docs_url=None,
        redoc_url=None,
        # Its spans would hold addresses, and so the tokens of sign-in links.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.hub = hub
    app.state.rate = Rate(hub.settings.web.requests_per_minute)
    app.state.passwords = PasswordCheck(hub.database)
    app.state.openid = sign_in.openid_client(hub)
    routes = (route for hook in hooks for route in hook.routes)
    hook_paths = {route.path for route in routes if isinstance(route, Route | WebSocketRoute)}
    app.add_middleware(Guards, origins=origins, hook_paths=hook_paths)
    app.add_exception_handler(UserError, _explain)
    app.add_exception_handler(RequestValidationError, _explain_invalid)
    for router in (
        sign_in.router,
        chat.router,
        history.router,
        tools.router,
        operations.router,
        hosts.router,
        alerts.router,
        *hooks,
        monitoring.router,
    ):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    return app


async def _explain(_request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, STATUS_CODES.get(type(error), 400))


async def _explain_invalid(_request: Request, error: Exception) -> JSONResponse:
    # FastAPI's own answer repeats the input, which may be huge, secret or impossible to encode.
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    return JSONResponse({"detail": f"{'.'.join(map(str, first['loc']))!a}: {first['msg']}."}, 422)

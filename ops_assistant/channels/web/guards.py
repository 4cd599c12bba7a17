"""Checks on every request, also on localhost: any web page can make a browser call there."""

from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    # Looking up a link's host name would already carry data out.
    "x-dns-prefetch-control": "off",
}
# A load balancer and Prometheus call each replica by its address.
PROBES = frozenset({"/healthz", "/readyz", "/metrics"})
# Checking a body can take hundreds of times its size. The longest message fits, however escaped.
MAX_BODY_BYTES = 128_000
MAX_HOOK_BODY_BYTES = 4_000_000


class Guards:
    def __init__(self, app: ASGIApp, origins: Collection[str], hook_paths: Collection[str]) -> None:
        self._app = app
        self._hook_paths = hook_paths
        self._origins = origins
        self._hosts = {origin.partition("://")[2] for origin in origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(SECURITY_HEADERS)
                headers.setdefault("cache-control", "no-cache")
            await send(message)

        is_hook = scope.get("path") in self._hook_paths
        limit = MAX_HOOK_BODY_BYTES if is_hook else MAX_BODY_BYTES
        app: ASGIApp = RequestBodyLimitMiddleware(self._app, max_body_size=limit)
        if scope["type"] != "lifespan" and scope["path"] not in PROBES:
            app = self._refusal(scope, is_hook) or app
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope, is_hook: bool) -> JSONResponse | None:
        headers = Headers(scope=scope)
        # A hook has no session to steal, and its sender may know the hub by any name.
        if not is_hook and headers.get("host", "").lower() not in self._hosts:
            return _refuse(421, "Unknown Host header. Set web.public_url to the address you use.")
        changes_state = scope.get("method") not in ("GET", "HEAD")
        if ("origin" in headers and headers["origin"] not in self._origins) or (
            changes_state and headers.get("sec-fetch-site", "same-origin") != "same-origin"
        ):
            return _refuse(403, "Requests from other sites are refused.")
        # No other site can send this content type without a preflight, which the hub never grants.
        is_json = headers.get("content-type", "").startswith("application/json")
        if scope.get("method") == "POST" and "cookie" in headers and not is_json:
            return _refuse(403, "With the sign-in cookie, send Content-Type: application/json.")
        return None


def _refuse(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)

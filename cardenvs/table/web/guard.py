"""Keeps other web sites away from the table, and the page away from them."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Guard:
    """`host` is the name or address that the user asked to listen on."""

    def __init__(self, app: ASGIApp, host: str, loopback_only: bool) -> None:
        self._app = app
        self._names = {"localhost", host.lower()}
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        answer = self._app
        if refusal := self._refusal(Headers(scope=scope)):
            is_http = scope["type"] == "http"
            answer = PlainTextResponse(refusal, 403) if is_http else WebSocketClose()
        await answer(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "")
        if not self._is_ours(host):
            return "The table does not answer to this name. Use the address that it printed."
        if headers.get("origin") not in (None, f"http://{host}"):
            return "The table only answers its own page."
        return None

    def _is_ours(self, host: str) -> bool:
        """A stranger can point a name of theirs at this machine, but not a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ip_address(name).is_loopback or not self._loopback_only
        except ValueError:
            return False

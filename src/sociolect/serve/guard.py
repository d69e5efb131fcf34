"""What every request passes before the application sees it: its host, its token and its size."""

import json
from hmac import compare_digest
from typing import Any

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sociolect.serve.settings import Settings

# The page holds no data, and asks for the token itself.
OPEN_PATHS = frozenset({"/", "/page.js", "/page.css", "/health"})
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),
]


def reply(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """JSON in ASCII, which can hold any string that a request did."""
    return Response(json.dumps(content, separators=(",", ":")), status, headers, "application/json")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        refusal, body, more = self._refusal(scope), bytearray(), scope["method"] == "POST"
        # A chunked body declares no length, so it is counted as it comes.
        while more and refusal is None:
            if (message := await receive())["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            more, refusal = message.get("more_body", False), self._too_large(len(body))
        if refusal is not None:
            return await refusal(scope, receive, send_marked)
        pending: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        return await self.app(scope, replay, send_marked)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, token = dict(scope["headers"]), self.settings.token
        if not self.settings.accepts(headers.get(b"host", b"").decode("latin-1")):
            return reply({"detail": "The Host header does not name this server. See --allow-host."}, 400)
        if token is not None and scope["path"] not in OPEN_PATHS:
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not compare_digest(given.strip(), token.encode()):
                detail = "The token is missing or wrong. Send the header: Authorization: Bearer TOKEN"
                return reply({"detail": detail}, 401, {"www-authenticate": "Bearer"})
        if scope["method"] != "POST":
            return None
        # A page on another site cannot send this type without asking first, and is never given leave.
        if headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
            return reply({"detail": "Send JSON, with the header: Content-Type: application/json"}, 415)
        return self._too_large(int(headers.get(b"content-length", 0)))

    def _too_large(self, size: int) -> Response | None:
        if size <= self.settings.body_bytes:
            return None
        return reply({"detail": f"The body is over {self.settings.body_bytes:,} bytes. See --max-body."}, 413)

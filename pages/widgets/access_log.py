"""One line in the log for each request."""

import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from services.core import logs

# A page loads dozens of scripts, and a monitor asks every few seconds.
_ROUTINE = ("/static/", "/ui/", "/component/", "/_stcore/", "/favicon", "/api/v1/health", "/api/v1/metrics")
# How much of a path is logged, by how it starts. The second is for a caller who left the project out.
_KEPT = {"/api/v1/projects/": "/api/v1/projects/NAME/items", "/api/": "/api/v1/items"}


class AccessLog:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started, status = time.monotonic(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, note_status)
        finally:
            logs.write(
                logs.DEBUG if status < 400 and scope["path"].startswith(_ROUTINE) else logs.INFO,
                "request",
                method=scope["method"],
                path=_without_secrets(scope["path"]),
                status=status,
                ms=round(1000 * (time.monotonic() - started)),
                client=(scope.get("client") or [None])[0],
            )


def _without_secrets(path: str) -> str:
    """Stops before an item's id or a document's name, which are users' text, and before the key of a download."""
    steps = path.split("/")
    shape = next((shape for start, shape in _KEPT.items() if path.startswith(start)), "/review")
    kept = len(shape.split("/"))
    return "/".join([*steps[:kept], "*"]) if steps[kept:] else path

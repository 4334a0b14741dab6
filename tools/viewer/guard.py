"""Keeps other web sites away from the pictures of an eye, and from the device's controls."""

import re

from aiohttp import web
from aiohttp.typedefs import Handler

# Any port, since an SSH tunnel may use another at its near end.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@web.middleware
async def refuse_strangers(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A site that points its own name at 127.0.0.1 shows in Host; any other, in Origin."""
    host = request.headers.get("Host", "")
    if not _LOOPBACK.fullmatch(host):
        raise web.HTTPForbidden(text="Open the viewer as localhost or 127.0.0.1.")
    own = f"http://{host}".lower()
    if request.headers.get("Origin", own).lower() != own:
        raise web.HTTPForbidden(text="Only the viewer's own page may use it.")
    return await handler(request)


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)

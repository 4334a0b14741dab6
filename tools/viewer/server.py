"""The page's files, its two reports and its commands, over HTTP.

The page asks for the next report when it has drawn the last, so nothing queues for a slow one.
"""

import asyncio
from pathlib import Path

import msgspec
from aiohttp import web

from hw.errors import PupiledgeError
from pupilwire import WireError
from tools.viewer import commands, guard, report
from tools.viewer.guide import Step
from tools.viewer.station import Station

STATIC = Path(__file__).with_name("static")
MAX_COMMAND_BYTES = 1024
MAX_WAITING_COMMANDS = 4
# Stated, since some systems' own tables call JavaScript plain text, which browsers then refuse.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def _json(content: object, status: int = 200) -> web.Response:
    body = msgspec.json.encode(content)
    return web.Response(body=body, status=status, content_type="application/json")


class _Handlers:
    def __init__(self, station: Station) -> None:
        self._station = station
        self._files = {path.name: path for path in STATIC.iterdir() if path.suffix in _TYPES}
        self._room = asyncio.Semaphore(MAX_WAITING_COMMANDS)

    async def file(self, request: web.Request) -> web.Response:
        path = self._files.get(request.match_info["name"] or "index.html")
        if path is None:
            raise web.HTTPNotFound
        return web.Response(text=path.read_text("utf-8"), content_type=_TYPES[path.suffix])

    async def live(self, request: web.Request) -> web.Response:
        try:
            sample, picture = (int(request.query.get(name, 0)) for name in ("sample", "picture"))
        except ValueError:
            return _json({"error": "sample and picture must be whole numbers"}, 400)
        self._station.note_watched()
        return _json(report.live(self._station, sample, picture))

    async def overview(self, request: web.Request) -> web.Response:
        return _json(report.overview(self._station))

    async def command(self, request: web.Request) -> web.Response:
        # No form on another site can send this type.
        if request.content_type != "application/json":
            return _json({"error": "a command must be application/json"}, 415)
        try:
            command = commands.DECODER.decode(await request.read())
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            return _json({"error": str(error)}, 400)
        if self._room.locked():
            return _json({"error": "earlier commands are still waiting for the device"}, 429)
        try:
            async with self._room:
                return _json({"result": await asyncio.to_thread(self._run, command)})
        except (WireError, PupiledgeError, ValueError) as error:
            return _json({"error": str(error)}, 409)

    def _run(self, command: commands.Command) -> object:
        result = command.run(self._station)
        # So that the next report shows its effect; these have none, and must not wait for it.
        if not isinstance(command, commands.Steer) and not isinstance(result, Step):
            self._station.refresh()
        return result


def make_app(station: Station) -> web.Application:
    handlers = _Handlers(station)
    app = web.Application(middlewares=[guard.refuse_strangers], client_max_size=MAX_COMMAND_BYTES)
    app.on_response_prepare.append(guard.add_headers)
    app.router.add_get("/live", handlers.live)
    app.router.add_get("/overview", handlers.overview)
    app.router.add_post("/command", handlers.command)
    app.router.add_get("/{name:[^/]*}", handlers.file)
    return app

"""`pupiledge view` as users run it, and a client for its server."""

import http.client
import json
from urllib.parse import urlsplit

from tests.bridges.running import Process
from tests.commands.shell import COMMAND, COMPILE_PATIENCE_S
from tests.firmware.ptys import PATIENCE_S, wait_until


class Viewer(Process):
    def __init__(self, *arguments, **options):
        super().__init__(*COMMAND, "view", "--no-browser", "--http-port=0", *arguments, **options)

    def __enter__(self):
        try:
            self.address = self.says("http://", COMPILE_PATIENCE_S)
        except BaseException:
            self.stop()
            raise
        self.http_port = urlsplit(self.address).port
        return self

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.http_port, timeout=PATIENCE_S)
        try:
            connection.request(method, path, body, {"Content-Type": "application/json"} | headers)
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def report(self, path):
        return json.loads(self.request("GET", path).body)

    def await_part(self, path, name):
        return wait_until(lambda: self.report(path)[name])

    def command(self, do, **fields):
        """Return the error, or None."""
        response = self.request("POST", "/command", json.dumps({"do": do, **fields}))
        return json.loads(response.body).get("error")

    def config(self):
        return self.await_part("/overview", "device")["config"]

"""A real `workbench serve` on loopback, and students who talk to it."""

import json
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit


class Server:
    def __init__(self, folder, *sheets):
        options = ["--port", "0", "--json", "--scratch", "scratch.sqlite"]
        command = [sys.executable, "-m", "workbench", "serve", *map(str, sheets), *options]
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["url"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()


class Visitor:
    """Opens the page, and keeps its cookie."""

    def __init__(self, server, place, cookie=None):
        self.address, self.place, self.cookie = urlsplit(server.url).netloc, place, cookie
        self.page = self.request("GET", f"/{place}")[1]

    def request(self, method, path, body=None, headers=()):
        connection = HTTPConnection(self.address)
        usual = {"Content-Type": "application/json"} | ({"Cookie": self.cookie} if self.cookie else {})
        connection.request(method, path, None if body is None else json.dumps(body), usual | dict(headers))
        response = connection.getresponse()
        self.cookie = response.getheader("Set-Cookie", "").partition(";")[0] or self.cookie
        text = response.read().decode()
        connection.close()
        return response.status, text

    def call(self, method, verb, body=None):
        status, text = self.request(method, f"/{self.place}/{verb}", body)
        assert status == 200, text
        return json.loads(text)

    @property
    def work(self):
        return self.call("GET", "work")

    def type(self, field, text):
        """The feedback on it."""
        self.call("PUT", "work", {field: text})
        return self.call("POST", "feedback", {"field": field})[field]

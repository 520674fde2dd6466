"""A blocking client of the server's HTTP API: commands in, answers and events out."""

import json
import socket
from contextlib import suppress
from io import BufferedReader
from typing import Any, NamedTuple
from urllib.parse import quote

from ..errors import CommandError

PATIENCE_SECONDS = 30


class Answer(NamedTuple):
    result: Any
    tick: int


class Admin:
    """It speaks bare HTTP/1.0, since `http.client` would take longer than the tick it asks for."""

    def __init__(self, address: str, token: str, match: str | None = None) -> None:
        self.match = match
        # Every event up to the latest answer, of `match` if there is one.
        self.events: list[dict[str, Any]] = []
        self._token = token
        self._stream: BufferedReader | None = None
        self.connect(address)

    def connect(self, address: str) -> None:
        """Turns to a server that has just started, and so numbers its events from 1."""
        host, _, port = address.rpartition(":")
        if not (host and port.isdecimal()):
            raise ValueError(f"{address!r} is not HOST:PORT, such as 127.0.0.1:5521")
        self.close()
        self._address = address
        found = socket.getaddrinfo(host.strip("[]"), int(port), type=socket.SOCK_STREAM)
        # IPv4 comes first, as it does for the server.
        self._peer = min(found, key=lambda it: it[0] != socket.AF_INET)
        self._last_event = 0

    def close(self) -> None:
        if self._stream:
            self._stream.close()
            self._stream = None

    def command(self, line: str, match: str | None = None) -> Answer:
        """With no `match`, it is for this client's own, if it has one."""
        match = match or self.match
        body = json.dumps({"command": line})
        request = "POST /api/command" + (f"?match={quote(match)}" if match else "")
        with self._ask(request, f"Content-Length: {len(body)}", body) as reply:
            text = reply.read().partition(b"\r\n\r\n")[2]
        if not text:
            raise ConnectionError(f"{line}: the server stopped before it answered")
        answer = json.loads(text)
        if "error" in answer:
            raise CommandError(f"{line}: {answer['error']}")
        # The answer may be the server's last, as the one to `stop` is.
        with suppress(ConnectionError):
            self._read_events(answer["last_event"])
        return Answer(answer["result"], answer["tick"])

    def _read_events(self, last: int) -> None:
        number = self._last_event
        while self._last_event < last:
            if not self._stream:
                self._stream = self._ask("GET /api/events", f"Last-Event-ID: {number}")
            field, _, value = self._stream.readline().partition(b":")
            if not field and not value:
                return self.close()
            if field == b"id":
                number = int(value)
            elif field == b"data":
                event = json.loads(value)
                if not self.match or event.get("match", "main").lower() == self.match.lower():
                    self.events.append(event)
                self._last_event = number

    def _ask(self, request: str, header: str, body: str = "") -> BufferedReader:
        head = f"{request} HTTP/1.0\r\nAuthorization: Bearer {self._token}\r\n{header}\r\n\r\n"
        with socket.socket(self._peer[0]) as connection:
            connection.settimeout(PATIENCE_SECONDS)
            try:
                connection.connect(self._peer[4])
            except ConnectionError as error:
                raise type(error)(f"no server's admin API is at {self._address}: {error}") from None
            connection.sendall((head + body).encode())
            return connection.makefile("rb")

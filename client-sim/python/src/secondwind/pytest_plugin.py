"""The `secondwind_server` fixture: a real server for one test. pytest loads this by itself."""

import json
import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import pytest

from .bot import Bot, join

_PATIENCE_SECONDS = 30


class CommandError(Exception):
    """The server refused an admin command."""


class Server:
    """A running server, on loopback ports of its own."""

    def __init__(self, data: Path, ready_line: str) -> None:
        ready = dict(word.split("=") for word in ready_line.split()[1:])
        self.data = data
        self.address = ready["quic"]
        self.admin_address = ready["admin"]
        self.fingerprint = ready["fingerprint"]
        self._token = (data / "admin.token").read_text().strip()
        self._secret = secrets.token_bytes(32)

    def join(
        self,
        name: str,
        *,
        display_name: str | None = None,
        match: str | None = None,
        world: str | None = None,
        private: bool = False,
        ticket: str | None = None,
    ) -> AbstractAsyncContextManager[Bot]:
        """`secondwind.join` for this server. It leaves the user's own keyring alone."""
        return join(
            self.address,
            name,
            fingerprint=self.fingerprint,
            secret=self._secret,
            display_name=display_name,
            match=match,
            world=world,
            private=private,
            ticket=ticket,
        )

    def command(self, line: str) -> Any:
        """Runs an admin command and returns its result. It blocks until the tick has run it."""
        with closing(HTTPConnection(self.admin_address, timeout=_PATIENCE_SECONDS)) as http:
            headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
            http.request("POST", "/api/command", json.dumps({"command": line}), headers)
            answer = json.load(http.getresponse())
        if "error" in answer:
            raise CommandError(f"{line}: {answer['error']}")
        return answer["result"]

    def state(self, path: str) -> Any:
        """The value at a state path, such as `players.ana.health`."""
        return self.command(f"state {path}")


def pytest_configure(config: pytest.Config) -> None:
    """Declares the marker."""
    config.addinivalue_line(
        "markers",
        "secondwind(*settings, world='flat', matches=None): what secondwind_server plays",
    )


@pytest.fixture
def secondwind_server(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Server]:
    """A fresh server, run from `$SECONDWIND_BIN` or else `secondwind` on PATH.

    `@pytest.mark.secondwind("rules.preset=squad", world="flat")` chooses what it plays, and
    `matches=3` makes it a server of up to that many.
    """
    wanted = os.environ.get("SECONDWIND_BIN") or "secondwind"
    program = shutil.which(wanted)
    if program is None:
        pytest.fail(f"cannot run {wanted}: put it on PATH, or set SECONDWIND_BIN", pytrace=False)
    world, matches, settings = "flat", None, []
    # The module's marks come first, so that the test's own win.
    for mark in reversed(list(request.node.iter_markers("secondwind"))):
        world = mark.kwargs.get("world", world)
        matches = mark.kwargs.get("matches", matches)
        settings += [f"--set={setting}" for setting in mark.args]
    if matches is not None:
        settings.append(f"--matches={matches}")

    folder = tmp_path_factory.mktemp("secondwind")
    data, log, any_port = folder / "data", folder / "log", "127.0.0.1:0"
    command = [program, "serve", world, f"--data={data}", "--bind", any_port, "--admin", any_port]
    with (
        log.open("w") as stderr,
        subprocess.Popen(
            command + settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        ) as process,
    ):
        try:
            ready_line = next(process.stdout or iter(()), "")
            if not ready_line.startswith("ready "):
                pytest.fail(f"the server did not start:\n{log.read_text()}", pytrace=False)
            yield Server(data, ready_line)
        finally:
            # Its save is of no further use, so it need not stop cleanly.
            process.kill()
    # pytest shows this with a test that failed.
    print(log.read_text(), end="")

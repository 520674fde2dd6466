"""A `secondwind serve` process on loopback, with its data, log and recordings in one folder."""

import os
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

from ..errors import ServerError
from ..net._admin import PATIENCE_SECONDS

ANY_PORT = "127.0.0.1:0"
_ADVICE = "install the secondwind-server wheel, put it on PATH, or set SECONDWIND_BIN"


def _installed_program() -> str | None:
    """That of the `secondwind-server` wheel. An editor runs pytest without it on PATH."""
    try:
        files = metadata.files("secondwind-server") or []
    except metadata.PackageNotFoundError:
        return None
    programs = (file for file in files if file.parts[-2:] == ("bin", "secondwind"))
    return next((str(program.locate()) for program in programs), None)


class Process:
    def __init__(self, folder: Path, arguments: list[str]) -> None:
        wanted = os.environ.get("SECONDWIND_BIN") or _installed_program() or "secondwind"
        program = shutil.which(wanted)
        if program is None:
            raise ServerError(f"cannot run {wanted}: {_ADVICE}")
        self.program = program
        self.data = folder / "data"
        self.log = folder / "log"
        self._folder = folder
        self._arguments = arguments
        self._recordings: list[Path] = []
        self._child: subprocess.Popen[str] | None = None

    def start(self, bind: str = ANY_PORT, play: str = ANY_PORT) -> str:
        """Returns the `ready` line."""
        recording = self._folder / f"recording-{len(self._recordings) + 1}"
        self._recordings.append(recording)
        places = [
            f"--data={self.data}",
            f"--record={recording}",
            f"--bind={bind}",
            f"--play={play}",
        ]
        # A test's own flags win, and the server would refuse to be given both.
        own = {argument.partition("=")[0] for argument in self._arguments}
        places = [it for it in [*places, f"--admin={ANY_PORT}"] if it.partition("=")[0] not in own]
        with self.log.open("a") as log:
            self._child = subprocess.Popen(
                [self.program, "serve", *self._arguments, *places],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        ready_line = next(self._child.stdout or iter(()), "")
        if not ready_line.startswith("ready "):
            self.kill()
            raise ServerError(f"the server did not start:\n{self.log.read_text()}")
        return ready_line

    def wait(self) -> int:
        """Waits for a server that has been told to stop, and returns its exit status."""
        try:
            return self._child.wait(PATIENCE_SECONDS) if self._child else 0
        except subprocess.TimeoutExpired:
            raise ServerError(f"the server did not stop in {PATIENCE_SECONDS} s") from None
        finally:
            self.kill()

    def kill(self) -> None:
        if self._child:
            with self._child:
                self._child.kill()
            self._child = None

    def recordings(self) -> list[Path]:
        """One for each start, or for each match of a server of many."""
        found = [sorted(it.iterdir()) if it.is_dir() else [it] for it in self._recordings]
        return [file for files in found for file in files if file.is_file()]

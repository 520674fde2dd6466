"""Keeps a failed test's recordings, each with a page to watch it in."""

import re
import shutil
import subprocess
import zlib
from collections.abc import Iterator
from pathlib import Path

from ._process import Process

_LONGEST_NAME = 100


def keep(process: Process, folder: Path, test: str) -> Iterator[str]:
    """Writes the files of a server that has stopped, and yields a line about each."""
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    # The checksum tells apart the tests whose names come out the same.
    name = re.sub(r"\W+", "-", test.rpartition("::")[2])[:_LONGEST_NAME].strip("-")
    name += f"-{zlib.crc32(test.encode()):08x}"
    for number, source in enumerate(process.recordings(), 1):
        recording, page = (folder / f"{name}-{number}.{it}" for it in ("recording", "html"))
        shutil.copyfile(source, recording)
        page.unlink(missing_ok=True)
        command = [process.program, "replay", str(recording), "--report", str(page)]
        replay = subprocess.run(command, capture_output=True, text=True, check=False)
        yield f"recording: {recording}"
        if replay.returncode:
            yield f"its replay failed: {replay.stderr.strip()}"
        if page.exists():
            yield f"report: {page}"

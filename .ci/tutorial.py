"""Follows docs/tutorial.md in an empty folder: `tutorial.py DIST`, where DIST has the wheels.

A `sh` block is run, and a `text` block after it must be among what that printed. Any other block
is saved as the file that its first line names. Nothing of Rust or the checkout is on PATH.
"""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

TUTORIAL = Path(__file__).parent.parent / "docs/tutorial.md"
PATIENCE_SECONDS = 300
# As a reader's terminals have it, once the first block has made the virtual environment.
ACTIVATE = "[ ! -d venv ] || . venv/bin/activate\n"


def blocks() -> list[tuple[str, str]]:
    """Each block's language and text."""
    return re.findall(r"^```(\w+)\n(.*?)^```$", TUTORIAL.read_text("utf-8"), re.S | re.M)


def run(commands: str) -> str:
    """Returns what they printed. A command that is meant to fail says so in a comment."""
    done = subprocess.run(
        ["bash", "-ec", ACTIVATE + commands],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    if (done.returncode != 0) != ("# this fails" in commands):
        sys.exit(f"{commands}exited with {done.returncode}:\n{done.stdout}")
    return done.stdout


def serve(command: str, stack: ExitStack) -> str:
    """Leaves a server running on free ports, and returns its first line."""
    command = command.strip().replace(":5522", ":0") + " --bind 127.0.0.1:0 --admin 127.0.0.1:0"
    server = subprocess.Popen(
        ["bash", "-ec", f"{ACTIVATE}exec {command}"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    stack.enter_context(server)
    stack.callback(server.terminate)
    line = server.stdout.readline() if server.stdout else ""
    return line or sys.exit(f"{command} did not start")


def follow(stack: ExitStack) -> None:
    """Does all that the tutorial says, in the current folder."""
    printed = ""
    for language, text in blocks():
        if language == "sh":
            print(text, end="", flush=True)
            printed = serve(text, stack) if text.startswith("secondwind serve") else run(text)
        elif language == "text":
            if missing := [line for line in text.splitlines() if line.strip() not in printed]:
                sys.exit(f"the tutorial promises {missing}, but this was printed:\n{printed}")
        else:
            file = Path(text.split()[1])
            file.parent.mkdir(exist_ok=True)
            file.write_text(text, "utf-8")


def main() -> None:
    """Gives the reader a folder with the release's files in it, and nothing else."""
    dist = Path(sys.argv[1]).resolve()
    with ExitStack() as stack:
        os.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
        Path("dist").symlink_to(dist)
        Path("tools").mkdir()
        Path("tools/python3").symlink_to(Path(sys.executable).resolve())
        os.environ["PATH"] = f"{Path('tools').resolve()}:/usr/bin:/bin"
        for name in [it for it in os.environ if it.startswith(("SECONDWIND_", "PYTHONPATH"))]:
            del os.environ[name]
        follow(stack)


if __name__ == "__main__":
    main()

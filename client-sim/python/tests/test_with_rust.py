"""Python and Rust bots get each other up. `secondwind-sim` is looked for beside the server."""

import asyncio
import os
import shutil
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

import secondwind
from secondwind import events

rules = pytest.mark.secondwind
either_rules = pytest.mark.parametrize(
    "method",
    [
        pytest.param("gravestone", marks=rules("rules.preset=gravestone")),
        pytest.param("channel", marks=rules("rules.preset=squad")),
    ],
)


@asynccontextmanager
async def running(*command):
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


def rust_bot(server, behaviour, seconds=60):
    """A bot named rust1."""
    program = Path(shutil.which(os.environ.get("SECONDWIND_BIN") or "secondwind"))
    options = f"--bots 1 --seconds {seconds} --prefix rust --behave {behaviour}".split()
    return running(program.with_name("secondwind-sim"), "swarm", server.address, *options)


def fell_behind_a_wall(server, name):
    server.command("fill 4 64 -2 4 66 2 stone")
    server.command(f"tp {name} 8.5 64 0.5")
    server.command(f"damage {name} 500")


@either_rules
async def test_the_python_example_revives_a_rust_bot(server, ana, method):
    example = Path(__file__).parents[1] / "examples/rescue.py"
    async with rust_bot(server, "idle"), running(sys.executable, example, server.address) as python:
        assert (await python.stdout.readline()).startswith(b"joined")
        await ana.until(lambda: "rust1" in ana.view.players)
        fell_behind_a_wall(server, "rust1")
        assert (await python.stdout.readline()).strip() == b"rust1 is up"
        revived = await ana.next_event(events.Revived)
        assert (revived.player, revived.by, revived.method) == ("rust1", "pythia", method)


@either_rules
async def test_a_rust_bot_revives_a_python_bot(server, ana, method):
    async with rust_bot(server, "medic"):
        await ana.until(lambda: "rust1" in ana.view.players)
        fell_behind_a_wall(server, "ana")
        revived = await ana.next_event(events.Revived)
        assert (revived.player, revived.by, revived.method) == ("ana", "rust1", method)
        assert (ana.view.me.state, ana.view.position) == ("alive", (8.5, 64, 0.5))


async def test_a_name_claimed_from_rust_is_the_same_user_s_in_python(server, home):
    async with rust_bot(server, "idle", seconds=0) as rust:
        assert await rust.wait() == 0
    async with secondwind.join(server.address, "rust1") as bot:
        assert bot.view.me.name == "rust1"
    assert len(list((home / "servers").iterdir())) == 1

"""Measures how fast bots play in lockstep. Each walks to and fro, so it moves on every tick.

Run `python lockstep_speed.py [TICKS] [BOTS...]`, with `secondwind` on PATH or in SECONDWIND_BIN.
"""

import asyncio
import os
import sys
import time
from contextlib import AsyncExitStack

from secondwind import Bot
from secondwind.testing import Server, serve


async def pace(bot: Bot, lane: int) -> None:
    while True:
        await bot.goto(20, 64, lane)
        await bot.goto(0, 64, lane)


async def play(server: Server, ticks: int, count: int) -> tuple[float, float]:
    """The wall time and this process's CPU time that the ticks take, in seconds."""
    async with AsyncExitStack() as stack:
        bots = [await stack.enter_async_context(server.join(f"bot{n}")) for n in range(count)]
        walks = [asyncio.create_task(pace(bot, lane)) for lane, bot in enumerate(bots)]
        wall, cpu = time.perf_counter(), time.process_time()
        await bots[0].wait(ticks)
        spent = time.perf_counter() - wall, time.process_time() - cpu
        for walk in walks:
            walk.cancel()
        return spent


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main(ticks: int = 3000, *counts: int) -> None:
    for count in counts or (1, 2, 4):
        before = children_cpu()
        with serve(frozen=True) as server:
            wall, cpu = asyncio.run(play(server, ticks, count))
        print(
            f"bots: {count}, ticks a second: {ticks / wall:.0f}, CPU ms a tick: "
            f"Python {1000 * cpu / ticks:.2f}, "
            f"server {1000 * (children_cpu() - before) / ticks:.2f} (with its start), "
            f"load average: {os.getloadavg()[0]:.1f}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

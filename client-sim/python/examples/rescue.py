"""A whole bot: it joins, waits for a teammate to fall, runs there and rescues them.

Start a server, then run `python rescue.py [ADDR]`.
"""

import asyncio
import sys

import secondwind
from secondwind.events import Downed


async def main(address: str) -> None:
    async with secondwind.join(address, "pythia") as bot:
        print("joined, and waiting for someone to fall", flush=True)
        while True:
            fall = await bot.next_event(Downed)
            if fall.player == bot.view.me.name:
                continue
            await bot.say(f"hold on, {fall.player}")
            try:
                # This finds a path, then breaks the stone, holds the channel or treats.
                await bot.rescue(fall.player)
                print(f"{fall.player} is up", flush=True)
            except secondwind.ActionError as why:
                print(f"could not rescue {fall.player}: {why}", flush=True)


if __name__ == "__main__":
    try:
        asyncio.run(main(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:5520"))
    except ConnectionError as why:
        sys.exit(f"error: {why}")

#!/usr/bin/env python3
"""Fills corpus/ from the files that the tests use."""

import json
import re
import sqlite3
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
# The lane of the message target that carries each kind of golden vector.
LANES = {"RequestFrame": 0, "InputBatch": 2, "Message": 4, "TerrainUpdate": 6}


def messages():
    for number, (lane, body) in enumerate(frames()):
        yield bytes([number % 3, lane, len(body[:250])]) + body[:250]


def frames():
    golden = json.loads((ROOT / "protocol/tests/golden.json").read_text())
    yield 3, bytes.fromhex(golden["hello"]["hex"])
    for vector in golden["datagrams"].values():
        yield 8, bytes.fromhex(vector["hex"])
    for kind, body in vectors(golden):
        if kind == "Request":
            yield 0, record(body)  # A RequestFrame that ends after its request
        elif kind == "Event":
            yield 4, b"\x08" + record(record(b"\x01" + body))  # Message::Event, at tick 1
        elif kind in LANES:
            yield LANES[kind], body


def vectors(golden):
    for name, vector in golden["vectors"].items():
        yield name.split("::")[0], bytes.fromhex(vector["hex"])


def record(body):
    return bytes([len(body)]) + body


def scenarios():
    return [path.read_bytes() for path in sorted(ROOT.glob("tests/scenarios/**/*.toml"))]


def commands():
    yield b"state players.ana\nlist\nstats ana\nop bo\nban bo\nallowlist on\ntick freeze\ntick step 3"
    for scenario in scenarios():
        yield b"\n".join(re.findall(rb'"/([^"]*)"', scenario))


def recordings():
    lines = (ROOT / "tests/recordings/v2.jsonl").read_text().splitlines()
    header, *entries = map(json.loads, lines)
    header["rules_version"] = 0
    yield jsonl([header, *entries])

    # The same orders, packed into fewer ticks, from the committed save and under other rules.
    save = sqlite3.connect(
        f"{(ROOT / 'tests/saves/version-1.sqlite').as_uri()}?immutable=1", uri=True
    )
    # Accounts and access belong to the server, so a recording has neither.
    game_rows = "SELECT * FROM rows WHERE shelf NOT IN ('account', 'access')"
    for shelf, key, row in save.execute(game_rows):
        header["save"].setdefault(shelf, {})[key] = row
    start = json.loads(header["save"]["world"]["world"])["tick"]
    ticks = [entry["tick"] for entry in entries if "tick" in entry]
    busy = [tick for tick in ticks if "admin" in tick or "requests" in tick]
    rules = header["world"]["rules"]
    for group, key, value in [
        ("down", "on_disconnect", "die_on_return"),
        ("down", "on_disconnect", "keep_body"),
        ("round", "enabled", True),
        ("down", "limbo", False),
        ("medical", "enabled", True),
    ]:
        rules[group][key] = value
        for first in range(0, len(busy), 12):
            chosen = [busy[0], *busy[first : first + 12]]
            played = [{"tick": tick | {"n": start + n}} for n, tick in enumerate(chosen, 1)]
            yield re.sub(rb"\b(ana|bo)1\b", rb"\1", jsonl([header, *played]))


def jsonl(lines):
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode()


for target, seeds in [
    ("message", messages()),
    ("scenario", scenarios()),
    ("command", commands()),
    ("recording", recordings()),
]:
    folder = HERE / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)

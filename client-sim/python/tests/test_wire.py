"""The bytes and the movement step, against the vectors that the Rust side is held to."""

import dataclasses
import json
import re
from pathlib import Path
from typing import get_args
from uuid import UUID

import pytest

from secondwind import Vec, _wire, events, hud, requests, words
from secondwind._codec import Choice, DecodeError, decode, encode
from secondwind._session import Session, frame
from secondwind._terrain import Terrain
from secondwind.movement import Body, Gait, Input, step

ROOT = Path(__file__).parents[3]
GOLDEN = json.loads((ROOT / "protocol/tests/golden.json").read_text("utf-8"))
PAGE = (ROOT / "docs/protocol.md").read_text("utf-8")
RENAMED = {"Request": requests.Request, "Event": events.Event, "Ping": requests.Mark}


def python_type(name):
    found = (getattr(module, name) for module in (words, hud, _wire) if hasattr(module, name))
    return {**RENAMED, "Outcome": _wire.Result}.get(name) or next(found)


def variant_name(variant):
    return variant.__name__.removeprefix(variant.__base__.__name__).lower()


def holds(value, expected):
    """Whether a decoded value is the JSON one. Field names count, and so does their order."""
    if isinstance(value, Choice):
        name, expected = (
            (expected, []) if isinstance(expected, str) else next(iter(expected.items()))
        )
        if variant_name(type(value)) != name.replace("_", "").lower():
            return False
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if not field.kw_only]
        fields = {name.rstrip("_"): getattr(value, name) for name in names}
        if isinstance(value, events.Event) and "at" in fields:
            fields |= fields.pop("at")._asdict()
        if len(fields) == 1 and not (
            isinstance(expected, dict) and fields.keys() == expected.keys()
        ):
            return holds(*fields.values(), expected)
        value = fields
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, bytes):
        return value == (UUID(expected).bytes if isinstance(expected, str) else bytes(expected))
    if isinstance(value, dict) and isinstance(expected, dict):
        return value.keys() == expected.keys() and all(holds(value[k], expected[k]) for k in value)
    if isinstance(value, dict | list | tuple):
        ours, theirs = (
            list(it.values() if isinstance(it, dict) else it) for it in (value, expected)
        )
        return len(ours) == len(theirs) and all(map(holds, ours, theirs))
    return value == expected


@pytest.mark.parametrize("name", [name for name in GOLDEN["vectors"] if name != "Column"])
def test_a_golden_vector_reads_and_writes(name):
    kind, vector = python_type(name.split("::")[0]), GOLDEN["vectors"][name]
    data = bytes.fromhex(vector["hex"])
    value = decode(kind, data)
    assert holds(value, vector["value"])
    assert encode(kind, value) == data
    with pytest.raises(DecodeError):
        decode(kind, data[:-1])


@pytest.mark.parametrize(("name", "variants"), GOLDEN["enums"].items())
def test_variants_have_the_golden_order(name, variants):
    kind = python_type(name)
    if get_args(kind):
        assert list(get_args(kind)) == variants
    else:
        expected = [variant.replace("_", "").lower() for variant in variants]
        assert [variant_name(it) for it in kind.__subclasses__()] == expected


def test_limits_and_close_codes_are_those_of_the_page():
    numbers = {name: int(number) for name, number in re.findall(r"\| `(\S+)` \| (\d+) \|", PAGE)}
    ours = {name: it for name, it in vars(_wire).items() if name.isupper() and type(it) is int}
    ours |= {f"Close.{word}": code for code, word in enumerate(get_args(words.Farewell))}
    assert ours.items() <= numbers.items()


def test_the_frame_on_the_page_is_right():
    shown = re.search(r"```text\n(.*)\nlength 13", PAGE)[1]
    assert frame(requests.Request, requests.Use("bandage", 300)) == bytes.fromhex(shown)


def test_the_golden_column_unpacks():
    terrain = Terrain()
    terrain.border = 100
    terrain.apply(_wire.Column((-1, 0), bytes.fromhex(GOLDEN["column_lz4"])))
    found = [terrain.block(-15, y, 2) for y in (-1, 15, 16, 17, 320)]
    assert found == ["air", "stone", "gravestone", "air", "air"]
    assert terrain.block(-14, 16, 1) == "air"


def test_the_movement_step_gives_the_same_bits_as_the_server():
    walk = json.loads((ROOT / "protocol/tests/walk.json").read_text())

    def blocks(*cell):
        for low, high, block in reversed(walk["boxes"]):
            if all(a <= at <= b for a, at, b in zip(low, cell, high, strict=True)):
                return block
        return "air"

    body = Body(Vec(*walk["start"]["pos"]))
    for leg in walk["steps"]:
        for _ in range(leg["ticks"]):
            body = step(blocks, body, Input(**leg["input"]), Gait(**walk["gait"]))
        assert body._asdict() == leg["body"] | {"pos": tuple(leg["body"]["pos"])}


def framed(*bodies):
    return b"".join(len(body).to_bytes(4, "little") + body for body in bodies)


def test_frames_from_a_newer_server_are_skipped_and_counted():
    session = Session()
    for byte in framed(b"\xf0new", b"\x08\x05\xf0new", b"\x0a\x02hi"):
        session.read_control(bytes([byte]))
    session.read_terrain(framed(b"\xf0new"))
    assert (list(session.view.notices), list(session.events)) == (["hi"], [])
    assert decode(_wire.Inputs, session.datagram()).terrain_frames == 1


@pytest.mark.parametrize(
    "stream", [framed(b"\x09\x01\x01\xf0"), framed(b"\x06\x01\x00"), b"\xff\xff\xff\x7f"]
)
def test_an_unknown_word_a_spare_byte_or_a_huge_frame_is_malformed(stream):
    with pytest.raises(DecodeError):
        Session().read_control(stream)


def test_in_a_crowd_an_entity_lasts_until_it_is_stale_and_late_snapshots_are_ignored():
    session = Session()
    entity = encode(_wire.Entity, _wire.Entity(7, _wire.LookPlayer(), (1, 2, 3), 0, 100))

    def seen_after(tick, complete, rest=b""):
        head = _wire.Snapshot(tick, tick, 0, 0, 0, None, complete)
        session.read_datagram(encode(_wire.Snapshot, head) + rest)
        return 7 in session.view.entities

    assert seen_after(10, False, entity)
    assert seen_after(9, True)
    assert seen_after(109, False)
    assert not seen_after(110, False)
    assert seen_after(111, False, entity)
    assert not seen_after(112, True)

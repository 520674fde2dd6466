"""The bytes and the movement step, against the vectors that the Rust side is held to."""

import dataclasses
import json
import re
from pathlib import Path
from typing import get_args
from uuid import UUID

import pytest

from secondwind import Vec, events, hud, requests
from secondwind.movement import Aim, Body, Gait, Input, step
from secondwind.state import _snapshot
from secondwind.state._prediction import Prediction
from secondwind.state._session import Session
from secondwind.state._terrain import Terrain
from secondwind.wire import messages, words
from secondwind.wire._codec import U32, Choice, DecodeError, decode, encode

ROOT = Path(__file__).parents[3]
GOLDEN = json.loads((ROOT / "protocol/tests/golden.json").read_text("utf-8"))
PAGE = (ROOT / "docs/program/protocol-reference.md").read_text("utf-8")
RENAMED = {"Request": requests.Request, "Event": events.Event, "Ping": requests.Mark}
BRIEFING = {"border": 9, "items": dict.fromkeys("fedcba"), "npcs": dict.fromkeys("zyx")}


def python_type(name):
    found = (
        getattr(module, name)
        for module in (words, hud, messages, _snapshot)
        if hasattr(module, name)
    )
    return {**RENAMED, "Outcome": messages.Result}.get(name) or next(found)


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
    assert decode(kind, bytes.fromhex(vector["future"])) == value
    with pytest.raises(DecodeError):
        decode(kind, data[:-1])


@pytest.mark.parametrize(("name", "variants"), GOLDEN["enums"].items())
def test_words_and_variants_have_the_golden_numbers(name, variants):
    kind = python_type(name)
    if name == "Look":
        ours = {look: number for number, look in enumerate(get_args(kind))}
    elif get_args(kind):
        ours = {word.replace("_", ""): decode(U32, encode(kind, word)) for word in get_args(kind)}
    else:
        ours = {variant_name(it): number for number, it in enumerate(kind.__subclasses__())}
    assert ours == {variant.replace("_", "").lower(): it for variant, it in variants.items()}


def test_an_offer_may_end_before_its_reason():
    offer = hud.Offer(requests.Revive(3), "revive", 3, None, None, 2.5, None, True)
    assert decode(hud.Offer, encode(bytes, decode(bytes, encode(hud.Offer, offer))[:-1])) == offer


def test_the_golden_hello_is_written():
    hello, profile = GOLDEN["hello"]["value"]
    ours = messages.Hello(messages.VERSION, hello["name"], bytes(hello["secret"]))
    written = encode(tuple[messages.Hello, messages.Profile], (ours, messages.Profile(**profile)))
    assert written.hex() == GOLDEN["hello"]["hex"]


def session_after(name, form="hex"):
    """A session that has read a golden datagram, and that datagram's value."""
    session, vector = Session(), GOLDEN["datagrams"][name]
    session.read_control(framed(encode(messages.Message, messages.Briefing(json.dumps(BRIEFING)))))
    session.read_datagram(bytes.fromhex(vector[form]))
    return session, vector["value"]


either_form = pytest.mark.parametrize("form", ["hex", "future"])


@either_form
@pytest.mark.parametrize("name", ["joining", "held_still", "timed", "every_look"])
def test_the_head_of_a_golden_snapshot_is_read(name, form):
    session, value = session_after(name, form)
    head = session.snapshot._asdict()
    assert len(head.pop("entities")) == len(value["entities"])
    assert holds(head, value["head"])


@either_form
def test_the_entities_of_a_golden_snapshot_are_read_and_named(form):
    session, value = session_after("every_look", form)
    for entity, sent in zip(session.view.entities.values(), value["entities"], strict=True):
        for field in "id", "amount", "teleports", "stance", "work":
            assert getattr(entity, field) == sent[field]
        assert (list(entity.pos), entity.aim) == (sent["pos"], (sent["yaw"], sent["pitch"]))
        if flight := sent["flight"]:
            assert entity.flight.owner == flight["owner"]
            assert entity.flight.velocity == pytest.approx(flight["velocity"])
    player, npc, item, arrow, bullet = session.view.entities.values()
    assert (player.held, npc.held, npc.kind, item.kind) == ("e", None, "z", "f")
    assert (arrow.flight.weapon, bullet.flight.weapon) == ("d", "z")


def test_an_entity_is_still_a_tuple_of_seven():
    session, _ = session_after("every_look")
    assert session.view.entities[7] == (
        7,
        "player",
        None,
        (1020.75, 65, -69998.5),
        156,
        62.5,
        70000,
    )


@either_form
def test_golden_cues_and_teammates_are_kept_once_however_often_they_come(form):
    session, heard = session_after("cues", form)
    for name in "cues", "teammates", "teammates":
        session.read_datagram(bytes.fromhex(GOLDEN["datagrams"][name][form]))
    assert holds(list(session.view.cues), heard["cues"])
    assert {cue.tick for cue in session.view.cues} == {heard["tick"]}
    told = GOLDEN["datagrams"]["teammates"]["value"]
    assert holds(list(session.view.teammates.values()), told["teammates"])


def test_an_aim_points_where_it_was_made_to():
    assert Aim.toward(0, 0, -1) == (49152, 0)
    assert Aim.toward(2, -3, 6).direction() == pytest.approx((2 / 7, -3 / 7, 6 / 7), abs=0.01)


def test_limits_and_close_codes_are_those_of_the_page():
    numbers = {name: int(number) for name, number in re.findall(r"\| `(\S+)` \| (\d+) \|", PAGE)}
    ours = {name: it for name, it in vars(messages).items() if name.isupper() and type(it) is int}
    ours |= {f"Close.{word}": code for code, word in enumerate(get_args(words.Farewell))}
    assert ours.items() <= numbers.items()


def test_the_frame_on_the_page_is_right():
    shown = re.search(r"```text\n(.*)\nlength 17", PAGE)[1]
    assert Session().request_frame(requests.Use("bandage", 300)) == bytes.fromhex(shown)


def test_the_golden_column_unpacks():
    terrain = Terrain()
    terrain.border = 100
    terrain.apply(messages.Column(messages.ColumnPos(-1, 0), bytes.fromhex(GOLDEN["column_lz4"])))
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


def record(*parts):
    return encode(bytes, b"".join(parts))


UNKNOWN = b"\x5a" + record(b"new")


def test_frames_and_datagrams_from_a_newer_server_are_skipped_and_frames_are_counted():
    session = Session()
    event, notice = b"\x08" + record(record(b"\x05", UNKNOWN)), b"\x0a" + record(b"\x02hi")
    for byte in framed(UNKNOWN, event, notice + b"more"):
        session.read_control(bytes([byte]))
    session.read_terrain(framed(UNKNOWN))
    session.read_datagram(UNKNOWN)
    assert (list(session.view.notices), list(session.events)) == (["hi"], [])
    assert decode(messages.InputBatch, session.datagram()).terrain_frames == 1


@pytest.mark.parametrize(
    ("number", "word"),
    [(104, "busy"), (113, "unknown_request"), (213, "not_allowed"), (19, None), (160, None)],
)
def test_an_unknown_word_is_read_as_its_stand_in_or_else_skipped(number, word):
    session = Session()
    session.results[5] = None
    session.read_control(framed(b"\x09" + record(b"\x05\x01", record(encode(U32, number)))))
    assert session.results[5] == (word and messages.Refused(word))


def test_an_unknown_offer_or_cue_costs_only_itself():
    session = Session()
    offer = hud.Offer(requests.Revive(3), "revive", 3, None, None, 2.5, None, True)
    session.read_control(
        framed(b"\x0b" + record(b"\x02", record(UNKNOWN), encode(hud.Offer, offer)))
    )
    cue = hud.Cue("blast", Vec(1, 2, 3), None, tick=7)
    session.read_datagram(b"\x01" + record(b"\x07\x02", record(UNKNOWN), encode(hud.Cue, cue)))
    assert (session.view.offers, list(session.view.cues)) == ([offer], [cue])


def snapshot(tick, complete=True, entities=b""):
    return b"\0" + record(bytes([tick, tick, 0, 0, 0, complete])) + entities


def test_an_unknown_look_stance_and_work_fall_back_on_known_ones():
    session = Session()
    session.read_datagram(snapshot(1, entities=b"\x64" + record(b"\x07", bytes(14), b"\xff")))
    entity = session.view.entities[7]
    assert (entity.look, entity.stance, entity.work) == ("player", "standing", None)


@pytest.mark.parametrize(
    "stream",
    [framed(b"\x09" + record(b"\x05")), framed(b"\x06\x09\x01"), framed(b"\xff"), b"\xff" * 4],
)
def test_a_record_that_ends_early_a_bad_number_or_a_huge_frame_is_malformed(stream):
    with pytest.raises(DecodeError):
        Session().read_control(stream)


def test_in_a_crowd_an_entity_lasts_until_it_is_stale_and_late_snapshots_are_ignored():
    session = Session()
    entity = b"\0" + record(b"\x07")

    def seen_after(tick, complete, entities=b""):
        session.read_datagram(snapshot(tick, complete, entities))
        return 7 in session.view.entities

    assert seen_after(10, False, entity)
    assert seen_after(9, True)
    assert seen_after(109, False)
    assert not seen_after(110, False)
    assert seen_after(111, False, entity)
    assert not seen_after(112, True)


def test_a_request_names_the_latest_snapshot_and_the_last_unapplied_input_that_moves():
    session = Session()
    session.read_datagram(snapshot(42))
    own = session.view._own = Prediction(lambda x, y, z: "stone" if y < 0 else "air")
    start = _snapshot.OwnBody(1, 0, 0, Body(Vec(0.5, 0, 0.5)), Gait(4, 6, True), 0, 0)

    def sent():
        frame = decode(messages.RequestFrame, session.request_frame(requests.GiveUp())[4:])
        return frame.saw, frame.after_input

    own.reconcile(start, 42)
    for x in 127, 127, 0:
        own.push(messages.Controls(x, 0, False, False, 0, 0))
    assert sent() == (42, 2)
    own.reconcile(start._replace(input=1), 42)
    assert sent() == (42, 2)
    own.reconcile(start._replace(input=2), 42)
    assert sent() == (42, 0)

"""The schema that `secondwind init` writes, judged by a validator that shares no code with it."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

ROOT = Path(__file__).parents[3]
MAP = 'name = "a"\nborder = 64\nspawn = [0.5, 64, 0.5]\nterrain = { kind = "flat", height = 64 }\n'


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema") / "mine"
    subprocess.run([os.environ.get("SECONDWIND_BIN", "secondwind"), "init", folder], check=True)
    return folder / "world.toml"


@pytest.fixture(scope="module")
def faults(written):
    named = written.read_text().splitlines()[0].removeprefix("#:schema ")
    schema = json.loads((written.parent / named).read_text())
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    return lambda text: [error.message for error in validator.iter_errors(tomllib.loads(text))]


def test_the_built_in_worlds_and_a_new_one_fit(faults, written):
    worlds = list(ROOT.glob("worlds/*/world.toml"))
    assert len(worlds) >= 5
    for world in [*worlds, written]:
        assert faults(world.read_text()) == [], world


def test_the_built_in_content_and_rules_fit(faults):
    assert faults(MAP + (ROOT / "worlds/content.toml").read_text()) == []
    for rules in [ROOT / "worlds/defaults.toml", *ROOT.glob("worlds/presets/*.toml")]:
        text = re.sub("(?m)^extends", "preset", rules.read_text())
        assert faults(f"{MAP}[rules]\n{text}") == [], rules


def test_a_world_may_give_only_the_keys_that_it_changes(faults):
    changes = """
        npcs.bear.tracking_range = 40
        items.bow.weapon.shot.speed = 50.0
        rules = { preset = "my-own", down.max_per_life = 2.0, revive.item = "none" }
        maps = [{ file = "a.vox", at = [0, 1, 2], blocks = { "#8A8a8a" = "wood", other = "air" } }]
    """
    assert faults(MAP + changes) == []


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ("spwans = []", "spwans"),
        ("rules.down.secnods = 30", "secnods"),
        ("npcs.bear.helth = 30", "helth"),
        ("rules.down.seconds = -1", "minimum"),
        ('rules.down.skip_causes = ["magic"]', "magic"),
        ('spawns = [{ npc = "bear" }]', "'at'"),
        ('accepted_warnings.too_easy = "yes"', "too_easy"),
        ("pads = [[1, 2]]", "too short"),
        ('maps = [{ file = "a.vox", at = [0, 1, 2], blocks.red = "wood" }]', "red"),
    ],
)
def test_a_mistake_does_not_fit(faults, mistake, named):
    [fault] = faults(MAP + mistake)
    assert named in fault

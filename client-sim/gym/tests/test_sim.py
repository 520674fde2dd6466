import json

import pytest
from playing import named, read_events

import secondwind_sim
from secondwind_sim import Sim


@pytest.fixture
def sim():
    sim = Sim("flat", settings={"rules.down.seconds": 30})
    sim.join("ana")
    sim.join("bo")
    return sim


def raid(seed, link="perfect", **options):
    sim = Sim("outpost", seed=seed, link=link, **options)
    for name in ("ana", "bo"):
        sim.join(name)
        sim.act(name, "behave squad")
    sim.step(400)
    return sim


@pytest.mark.parametrize("link", ["perfect", "awful"])
def test_a_seed_gives_the_same_game_as_in_rust(link, tmp_path, run_program):
    steps = ["ana: join", "ana: behave squad", "bo: join", "bo: behave squad", "wait 400t"]
    scenario = tmp_path / "raid.toml"
    scenario.write_text(
        f'world = "outpost"\nseed = 7\nsteps = {json.dumps([*steps, "expect npc_died"])}'
    )
    run_program("secondwind-sim", "run", scenario, "--link", link, "--events", tmp_path / "events")

    assert raid(7, link).events == read_events(tmp_path / "events")
    assert raid(8, link).events != read_events(tmp_path / "events")


def test_a_bleed_out_takes_exactly_as_long_as_its_setting(sim):
    sim.command("damage ana 500")
    fall = sim.expect("downed", player="ana", by=None)
    death = sim.expect("died", player="ana", reason="timeout", within=1000)
    assert death["tick"] == sim.tick == fall["tick"] + 600


def test_step_returns_each_event_once(sim):
    sim.command("damage ana 500")
    assert [event["player"] for event in named(sim.step(20), "downed")] == ["ana"]
    assert sim.step(0) == []
    assert sim.tick == 23


def test_an_event_is_taken_by_only_one_expect(sim):
    assert [sim.expect("joined")["player"] for _ in range(2)] == ["ana", "bo"]
    with pytest.raises(secondwind_sim.ExpectationError, match=r'(?s)no `joined` by tick 7.*"bo"'):
        sim.expect("joined", within=5)


def test_perform_runs_until_the_action_is_done(sim):
    sim.command("tp ana 10.5 64 10.5")
    sim.command("damage ana 500")
    sim.perform("bo", "rescue ana")
    assert sim.state("players.ana.state") == sim.view("bo", "players.ana.state") == "alive"


def test_a_view_has_only_what_its_client_was_told(sim):
    sim.command("summon dummy 5.5 64 0.5 --tag near")
    sim.command("summon dummy 400.5 64 0.5 --tag far")
    assert sim.state()["npcs"].keys() == {"near", "far"}
    assert {entity["name"] for entity in sim.view("ana")["entities"]} == {"bo", "near"}


def test_a_bad_link_leaves_a_client_behind(sim):
    sim.set_link("far")
    sim.command("damage ana 500")
    assert sim.view("bo", "players.ana.state", catch_up=False) == "alive"
    assert sim.view("bo", "players.ana.state") == "downed"


def test_a_frozen_game_runs_its_commands_on_one_tick(sim):
    sim.freeze()
    sim.command("damage ana 500")
    sim.command("damage bo 500")
    assert sim.tick == 2
    assert [event["tick"] for event in named(sim.step(), "downed")] == [3, 3]


@pytest.mark.parametrize(("stop", "arrows"), [(Sim.restart, 7), (Sim.crash, 0)])
def test_a_crash_loses_what_a_restart_keeps(sim, stop, arrows):
    sim.command("save")
    sim.command("give ana arrow 7")
    stop(sim)
    sim.join("ana")
    assert sim.state("players.ana.items.arrow") == arrows


def test_one_who_quits_is_missed_at_once_and_one_who_vanishes_later(sim):
    sim.vanish("ana")
    sim.quit("bo")
    assert [sim.expect("left", within=400)["player"] for _ in range(2)] == ["bo", "ana"]


def test_a_recording_replays_to_the_same_events(tmp_path, run_program):
    sim = raid(7, record=True)
    sim.save_recording(tmp_path / "raid")
    run_program("secondwind", "replay", tmp_path / "raid", "--events", tmp_path / "events")
    assert read_events(tmp_path / "events") == sim.events


def test_a_recording_begins_again_at_a_restart(tmp_path, run_program):
    sim = raid(7, record=True)
    sim.restart()
    sim.join("cy")
    sim.save_recording(tmp_path / "raid")
    run_program("secondwind", "replay", tmp_path / "raid", "--events", tmp_path / "events")
    assert [it["player"] for it in named(read_events(tmp_path / "events"), "joined")] == ["cy"]


def test_a_report_has_the_events_and_the_note(tmp_path):
    sim = Sim(report=True)
    sim.join("zebedee")
    sim.save_report(tmp_path / "page.html", note="A lone player.")
    page = (tmp_path / "page.html").read_text()
    assert '"player":"zebedee"' in page
    assert "A lone player." in page


def test_settings_take_lists_and_tables():
    sim = Sim(settings={"loadout": [{"item": "arrow", "count": 3}], "rules.down.enabled": False})
    sim.join("ana")
    assert sim.state("players.ana.items.arrow") == 3
    sim.command("damage ana 500")
    sim.expect("died", reason="outright")


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda sim: Sim("moon"), secondwind_sim.WorldError, "no such world"),
        (lambda sim: Sim(settings={"rules.dwon": 1}), secondwind_sim.WorldError, "dwon"),
        (lambda sim: Sim(settings={"name": object()}), TypeError, "setting name"),
        (lambda sim: Sim(settings=["seed=1"]), TypeError, "settings must be a dict"),
        (lambda sim: Sim(seed=-1), ValueError, "seed must be from 0"),
        (lambda sim: Sim(link="slow"), ValueError, "no link `slow`"),
        (lambda sim: sim.join("a b"), ValueError, "ASCII letters"),
        (lambda sim: sim.act("cy", "stop"), ValueError, "no bot called `cy`"),
        (lambda sim: sim.act("bo", "dance"), ValueError, "`dance` is not an action"),
        (lambda sim: sim.act("bo", "attack cy"), secondwind_sim.ActionError, "nobody called"),
        (lambda sim: sim.perform("bo", "revive ana"), secondwind_sim.ActionError, "refused"),
        (lambda sim: sim.perform("bo", "walk 1 0", within=3), secondwind_sim.ActionError, "3 t"),
        (lambda sim: sim.command("damage cy 5"), secondwind_sim.CommandError, "cy"),
        (lambda sim: sim.command("stop"), secondwind_sim.CommandError, "runs the clock"),
        (lambda sim: sim.state("players.cy"), secondwind_sim.NoSuchPath, "cy"),
        (lambda sim: sim.view("bo", "weather"), secondwind_sim.NoSuchPath, "weather"),
        (lambda sim: sim.step(-1), ValueError, "ticks must be from 0"),
        (lambda sim: sim.step(0.5), TypeError, "ticks must be an integer"),
        (lambda sim: sim.expect("downd"), ValueError, "no event `downd`"),
        (lambda sim: sim.expect("died", reason="bored"), ValueError, "one of timeout"),
        (lambda sim: sim.save_recording("unused"), secondwind_sim.SimError, "record=True"),
        (lambda sim: sim.save_report("unused"), secondwind_sim.SimError, "report=True"),
        (lambda sim: (sim.crash(), sim.act("bo", "stop")), secondwind_sim.Disconnected, "crashed"),
    ],
)
def test_an_error_names_its_cause(sim, call, error, cause):
    with pytest.raises(error, match=cause):
        call(sim)

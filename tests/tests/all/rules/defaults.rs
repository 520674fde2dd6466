//! What a world gets when it sets nothing.

use secondwind::WorldSource;
use secondwind_protocol::{Event, Ticks};
use secondwind_sim::testbed::{Setup, Sim};
use secondwind_tests::{Serve, finish, run};
use serde_json::{Value, json};

fn source(world: &str, settings: &[&str]) -> WorldSource {
    settings.iter().fold(WorldSource::new(world), |world, setting| world.set(setting))
}

fn loaded(world: &str, settings: &[&str]) -> Value {
    json!(source(world, settings).load().unwrap())
}

#[test]
fn every_world_compensates_for_lag_keeps_leavers_and_hides_enemies_if_it_has_pvp() {
    for (world, _) in secondwind_worlds::WORLDS {
        let rules = &loaded(world, &[])["rules"];
        assert_eq!(rules["combat"]["rewind_seconds"], 0.25, "{world}");
        assert_eq!(rules["combat"]["logout_seconds"], 15.0, "{world}");
        assert_eq!(rules["visibility"]["walls"], rules["combat"]["pvp"], "{world}");
    }
    let walls = |settings| loaded("flat", settings)["rules"]["visibility"]["walls"].clone();
    assert_eq!(walls(&["rules.combat.pvp=true"]), true);
    assert_eq!(walls(&["rules.combat.pvp=true", "rules.visibility.walls=false"]), false);
}

#[test]
fn a_worlds_own_npc_cannot_be_killed_from_a_pillar_unless_it_says_so() {
    let troll = "npcs.troll={health=9,weapon={damage=1,cooldown_seconds=1}}";
    let npcs = &loaded("flat", &[troll, "npcs.bear.evades=false"])["npcs"];
    assert_eq!(npcs["troll"]["patience_seconds"], 3.0);
    assert_eq!(["troll", "bear", "dummy"].map(|kind| &npcs[kind]["evades"]), [true, false, false]);
}

#[test]
fn a_world_with_no_preset_can_revive() {
    let folder = tempfile::tempdir().unwrap();
    let world = "name = 'bare'\nborder = 64\nspawn = [0.5, 64, 0.5]\n\
                 terrain = { kind = 'flat', height = 64 }";
    std::fs::write(folder.path().join("world.toml"), world).unwrap();
    let mut sim = start(source(folder.path().to_str().unwrap(), &[]), &["ana", "bo"]);
    sim.command("damage ana 500").unwrap();
    sim.act("bo", "revive ana".parse().unwrap()).unwrap();
    sim.run(Ticks(70)).unwrap();
    assert_eq!(sim.lookup("players.ana.health").unwrap(), 40.0);
}

#[test]
fn rules_between_teams_are_refused_in_a_world_of_one_team() {
    let folder = tempfile::tempdir().unwrap();
    let check = |flags: &str| run(folder.path(), &format!("check {flags}"));
    let pvp = "graveyard --set rules.combat.pvp=true";
    let cause = ["rules.combat.pvp", "same team", "teams = ["];
    check(pvp).failed(2, &cause);
    check(&format!("{pvp} --set teams=[{{name='red'}}]")).failed(2, &cause);
    finish(&mut Serve::command(folder.path(), pvp)).failed(2, &cause);
    check("outpost --set rules.round.last_team=true").failed(2, &["last_team", "same team"]);
    check("graveyard --set rules.combat.friendly_fire=true").failed(2, &["combat.pvp = true"]);

    check(&format!("{pvp} --set teams=[{{name='red'}},{{name='blue'}}]")).ok();
    check(&format!("{pvp} --set rules.combat.friendly_fire=true")).ok();
    let said = check(&format!("{pvp} --set accepted_warnings.one_team=tickets")).ok();
    assert!(said.contains("accepted one_team"), "{said}");
}

fn start(world: WorldSource, players: &[&str]) -> Sim {
    let mut sim = Setup::new(world).unwrap().start().unwrap();
    players.iter().for_each(|name| sim.join(name).unwrap());
    sim
}

#[test]
fn whoever_is_out_of_a_round_is_heard_only_by_others_who_are_out() {
    let teams = "teams=[{name='red'},{name='blue'},{name='green'}]";
    let settings = ["rules.preset=royale", teams, "rules.admission.places=3"];
    let names = ["ana", "bo", "cy", "watcher"];
    let mut sim = start(source("flat", &settings), &names);
    let hearers = |sim: &mut Sim, speaker: &str| {
        names.iter().for_each(|name| drop(sim.client(name).unwrap().take_events()));
        sim.act(speaker, "say bo is behind the barn".parse().unwrap()).unwrap();
        sim.run(Ticks(2)).unwrap();
        let heard = |name: &&str| {
            let events = sim.client(name).unwrap().take_events();
            events.iter().any(|it| matches!(it.event, Event::Chat { .. }))
        };
        names.into_iter().filter(heard).collect::<Vec<_>>()
    };
    assert_eq!(hearers(&mut sim, "watcher"), ["watcher"]);
    sim.command("kill ana").unwrap();
    assert_eq!(hearers(&mut sim, "ana"), ["ana", "watcher"]);
    assert_eq!(hearers(&mut sim, "bo"), names);
    sim.command("kill bo").unwrap();
    assert_eq!(hearers(&mut sim, "ana"), names, "the round is over");
}

#[test]
fn saved_players_get_teams_once_the_world_lists_some() {
    let folder = tempfile::tempdir().unwrap();
    let teams_under = |flags: &str| {
        let server = Serve::start(folder.path(), &format!("flat {flags}"));
        let names = ["ana", "bo"];
        let _players = names.map(|name| secondwind_tests::Player::join(&server, name));
        let teams = names.map(|name| server.state(&format!("players.{name}.team")));
        server.ctl("stop");
        teams
    };
    assert_eq!(teams_under(""), ["players", "players"]);
    assert_eq!(teams_under("--set teams=[{name='red'},{name='blue'}]"), ["red", "blue"]);
}

//! The `reset` command.

use secondwind_sim::Behaviour;
use secondwind_sim::protocol::{Farewell, Ticks};
use secondwind_sim::testbed::{Setup, WorldSource};
use secondwind_tests::{Player, Serve, run};

#[test]
fn a_game_that_is_reset_is_a_fresh_one_and_stays_so_after_a_crash() {
    let setup = Setup::new(WorldSource::new("outpost")).unwrap();
    let fresh = setup.start().unwrap().state().unwrap();
    let mut sim = setup.start().unwrap();
    sim.join("ana").unwrap();
    sim.act("ana", Behaviour::Squad.into()).unwrap();
    sim.command("setblock 3 90 3 wood").unwrap();
    sim.run(Ticks(150)).unwrap();
    sim.freeze(true);
    sim.command("reset").unwrap();
    assert_eq!(sim.state().unwrap(), fresh);
    sim.crash().unwrap();
    assert_eq!(sim.state().unwrap(), fresh);
    assert_eq!(sim.lookup("blocks.3,90,3").unwrap(), "air");
}

#[test]
fn a_seed_that_a_reset_chose_outlasts_a_reload_and_a_restart_and_is_in_the_recording() {
    let folder = tempfile::tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --record take.jsonl");
    let ana = Player::join(&server, "ana");
    server.ctl("op ana");
    server.ctl("give ana sword");
    assert!(server.admin().command("reset --seed 18446744073709551615").is_err());
    assert_eq!(server.state("players.ana.items.sword"), 1);
    server.ctl("reset --seed 7");
    assert_eq!(ana.goodbye().why, Farewell::Stopping);
    server.ctl("reload");
    let ana = Player::join(&server, "ana");
    assert_eq!(server.state("players.ana.items.sword"), 0);
    ana.act("say /save").unwrap();
    ana.is_told("saved");
    server.ctl("stop");
    server.wait();
    assert!(run(folder.path(), "replay take.jsonl").ok().starts_with("verified"));

    let server = Serve::start(folder.path(), "flat --record again.jsonl");
    server.ctl("stop");
    server.wait();
    let again = secondwind_tests::recorded_lines(&folder.path().join("again.jsonl"));
    assert!(again.contains(r#"\"seed\":7,"#), "the save has the seed");
}

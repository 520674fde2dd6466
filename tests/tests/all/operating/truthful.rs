//! Operators are told what really happened: by a command's reply, and by why a player left.

use secondwind_protocol::{Event, Ticks};
use secondwind_sim::testbed::{Setup, Sim, WorldSource};
use secondwind_tests::{Player, Serve};

#[test]
fn a_command_that_has_no_effect_says_so_and_is_not_refused() {
    let folder = tempfile::tempdir().unwrap();
    let rules = "flat --set rules.preset=squad --set rules.down.health=0";
    let server = Serve::start(folder.path(), rules);
    let _players = ["ana", "bo"].map(|name| Player::join(&server, name));
    for (line, reply) in [
        ("heal ana 10", "nothing happened: ana has no health to regain"),
        ("damage ana 0", "nothing happened: ana was dealt a hit of 0"),
        ("damage ana 10 --by bo", "nothing happened: ana cannot be hurt by that attacker"),
        ("damage ana 10", "done"),
        ("heal ana 0", "nothing happened: the amount is 0"),
        ("heal ana 5", "done"),
        ("effect ana invulnerable 900", "done"),
        ("damage ana 10", "nothing happened: ana is immune"),
        ("damage bo 500", "done"),
        ("damage bo 10", "nothing happened: bo is down, and has no health to lose"),
        ("summon dummy 9 64 9 --tag post", "summoned post"),
        ("heal post 1", "nothing happened: post has no health to regain"),
        ("kick bo", "done"),
        ("banner --to bo Run", "nothing happened: bo is offline"),
    ] {
        assert_eq!(server.ctl(line), reply, "{line}");
    }
}

/// Each `disconnected` event so far, as its player and its reason.
fn disconnects(sim: &Sim) -> Vec<String> {
    let describe = |event: &Event| match event {
        Event::Disconnected { player, reason, .. } => Some(format!("{player} {reason}")),
        _ => None,
    };
    sim.events().iter().filter_map(|stamped| describe(&stamped.event)).collect()
}

#[test]
fn only_a_player_who_did_not_choose_to_leave_is_disconnected_with_a_reason() {
    let mut sim = Setup::new(WorldSource::new("flat")).unwrap().start().unwrap();
    for name in ["ana", "bo", "cy"] {
        sim.join(name).unwrap();
    }
    sim.quit("ana").unwrap();
    sim.command("kick bo").unwrap();
    sim.vanish("cy").unwrap();
    sim.run(Ticks::from_seconds(11.0)).unwrap();
    assert_eq!(disconnects(&sim), ["bo kicked", "cy silent"]);
    let leaves = sim.events().iter().filter(|it| matches!(it.event, Event::Left { .. }));
    assert_eq!(leaves.count(), 3);
}

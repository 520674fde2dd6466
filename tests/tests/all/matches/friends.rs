//! Playing with friends: a lobby that waits for its maker, leaving a match, and a round's result.

use super::logins::{Rig, many};
use secondwind_protocol::hud::Lobby;
use secondwind_protocol::{EndReason, Request, TICKS_PER_SECOND};
use secondwind_sim::Identity;

const LOBBY: [&str; 4] = [
    "rules.preset=squad",
    "rules.round.ready_seconds=2",
    "rules.round.restart_seconds=1",
    "rules.admission.places=2",
];
/// Longer than the wait for players to be ready.
const LONG: u32 = 3 * TICKS_PER_SECOND;

/// Ana has made a private match, and Bo is in it and ready.
fn gathered() -> (Rig, String) {
    let mut rig = Rig::new(many(2, &LOBBY));
    let code = rig.join("ana", |it| it.in_private_match().holding_lobby()).unwrap();
    rig.join("bo", |it| it.in_match(&code).holding_lobby()).unwrap();
    get_ready(&mut rig, "bo");
    (rig, code)
}

fn get_ready(rig: &mut Rig, name: &str) {
    rig.run(2);
    rig.client(name).request(Request::Ready(true));
    rig.run(3);
}

fn lobby(rig: &mut Rig) -> Option<Lobby> {
    rig.client("bo").view().lobby().cloned()
}

#[test]
fn every_lobby_of_a_private_match_waits_for_its_maker() {
    let (mut rig, code) = gathered();
    for _ in 0..2 {
        rig.run(2 * LONG);
        let waiting = lobby(&mut rig).unwrap();
        assert_eq!((waiting.awaited.as_deref(), waiting.starts), (Some("ana"), None));
        get_ready(&mut rig, "ana");
        while lobby(&mut rig).is_some() {
            assert!(lobby(&mut rig).unwrap().starts.is_some(), "Bo cannot hold it up");
            rig.run(1);
        }
        for name in ["ana", "bo"] {
            rig.command(&format!("match run {code} kill {name}")).unwrap();
        }
    }
}

#[test]
fn a_maker_who_is_away_is_waited_for_only_as_long_as_anyone_else() {
    let (mut rig, code) = gathered();
    rig.quit("ana");
    rig.run(10);
    rig.join("ana", |it| it.in_match(&code).holding_lobby()).unwrap();
    rig.run(LONG);
    assert!(lobby(&mut rig).is_some(), "a reload starts nothing");

    rig.command("save").unwrap();
    rig.crash();
    rig.join("bo", |it| it.in_match(&code)).unwrap();
    get_ready(&mut rig, "bo");
    assert_eq!(lobby(&mut rig).unwrap().awaited.as_deref(), Some("ana"));
    rig.run(LONG);
    assert_eq!(lobby(&mut rig), None);
}

#[test]
fn a_banned_maker_is_not_waited_for() {
    let (mut rig, _) = gathered();
    rig.command("ban ana").unwrap();
    rig.run(3);
    assert_eq!(lobby(&mut rig), None);
}

#[test]
fn a_maker_who_does_not_ask_to_be_waited_for_gets_a_round_without_a_word() {
    let mut rig = Rig::new(many(2, &LOBBY));
    rig.join("bo", Identity::in_private_match).unwrap();
    rig.run(LONG);
    assert_eq!(lobby(&mut rig), None);
}

#[test]
fn the_lobby_says_who_will_sit_out() {
    let (mut rig, code) = gathered();
    rig.join("cy", |it| it.in_match(&code)).unwrap();
    rig.run(2);
    let members = lobby(&mut rig).unwrap().members;
    assert_eq!(Vec::from_iter(members.iter().map(|it| it.sits_out)), [false, false, true]);
}

#[test]
fn a_round_that_was_left_is_not_chosen_again() {
    let mut rig = Rig::new(many(3, &["rules.preset=squad"]));
    let first = rig.join("ana", |it| it).unwrap();
    rig.join("bo", |it| it).unwrap();
    rig.quit("ana");
    assert_ne!(rig.join("ana", |it| it.avoiding(&first)).unwrap(), first);
    assert_eq!(rig.join("ana", |it| it.avoiding(&first).in_match(&first)).unwrap(), first);
}

#[test]
fn a_round_that_was_left_is_better_than_none() {
    let mut rig = Rig::new(many(1, &["rules.preset=squad"]));
    let only = rig.join("ana", |it| it).unwrap();
    rig.join("bo", |it| it).unwrap();
    rig.quit("ana");
    assert_eq!(rig.join("ana", |it| it.avoiding(&only)).unwrap(), only);
}

#[test]
fn leaving_a_world_without_rounds_opens_no_new_match() {
    let mut rig = Rig::new(many(3, &[]));
    let first = rig.join("ana", |it| it).unwrap();
    assert_eq!(rig.join("ana", |it| it.avoiding(&first)).unwrap(), first);
    rig.command("match create flat --id other").unwrap();
    assert_eq!(rig.join("ana", |it| it.avoiding(&first)).unwrap(), "other");
}

#[test]
fn a_result_and_the_order_in_which_teams_fell_outlast_a_restart() {
    let mut rig = Rig::new(many(
        0,
        &[
            "rules.preset=squad",
            "rules.round.last_team=true",
            "rules.round.restart_seconds=60",
            r#"teams=[{name="a"},{name="b"},{name="c"}]"#,
        ],
    ));
    for (loser, visitors) in [("ana", &["ana", "bo", "cy"][..]), ("bo", &["bo", "cy"])] {
        visitors.iter().for_each(|name| drop(rig.join(name, |it| it).unwrap()));
        rig.command(&format!("kill {loser}")).unwrap();
        rig.command("save").unwrap();
        rig.crash();
    }
    rig.join("ana", |it| it).unwrap();
    rig.run(2);
    let result = rig.client("ana").view().round().unwrap().result.clone().unwrap();
    assert_eq!((result.reason, result.winner.as_deref()), (EndReason::LastTeam, Some("c")));
    let placings = result.placings.iter().map(|it| (it.place, &*it.players[0]));
    assert_eq!(Vec::from_iter(placings), [(1, "cy"), (2, "bo"), (3, "ana")]);
}

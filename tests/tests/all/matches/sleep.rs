//! When a match sleeps, wakes and is deleted.

use super::logins::{Rig, many};
use secondwind::{RestoreError, World, WorldSource};
use secondwind_protocol::Farewell;
use secondwind_sim::Identity;
use secondwind_tests::Pure;

const ROUNDS: &str = "rules.preset=squad";
const MINUTE: u32 = 1200;

#[test]
fn a_round_that_its_players_have_left_is_deleted_but_a_world_without_rounds_sleeps() {
    for (keys, sleeping) in [(&[ROUNDS][..], 0), (&[], 1)] {
        let mut rig = Rig::new(many(2, keys));
        rig.join("ana", |it| it).unwrap();
        rig.quit("ana");
        rig.run(MINUTE);
        rig.crash();
        assert_eq!((rig.running().len(), rig.sleeping().len()), (0, sleeping));
    }
}

#[test]
fn a_restored_match_that_nobody_joins_is_kept() {
    for keys in [&[ROUNDS][..], &[]] {
        let mut rig = Rig::new(many(2, keys));
        let code = rig.join("ana", Identity::in_private_match).unwrap();
        rig.command(&format!("match run {code} setblock 3 70 3 dirt")).unwrap();
        rig.command("save").unwrap();
        rig.crash();
        rig.run(3 * MINUTE);
        assert_eq!(rig.sleeping(), [&*code]);
        rig.crash();
        assert_eq!(rig.join("ana", |it| it).unwrap(), code);
        assert_eq!(rig.command(&format!("match run {code} state blocks.3,70,3")).unwrap(), "dirt");
    }
}

#[test]
fn a_newcomer_wakes_the_public_world_rather_than_starting_another() {
    let mut rig = Rig::new(many(2, &[]));
    let code = rig.join("ana", |it| it).unwrap();
    rig.quit("ana");
    rig.run(MINUTE);
    assert_eq!(rig.join("bo", |it| it).unwrap(), code);
}

#[test]
fn main_starts_before_all_others_and_those_that_do_not_fit_wake_later() {
    let mut rig = Rig::new(Pure::flat(&[]));
    rig.join("ana", |it| it).unwrap();
    rig.restart_with(many(3, &[])).unwrap();
    for code in ["a", "b"] {
        rig.command(&format!("match create flat --id {code}")).unwrap();
    }
    rig.restart_with(many(2, &[])).unwrap();
    assert_eq!(
        (rig.running(), rig.sleeping()),
        (vec!["main".into(), "b".into()], vec!["a".into()])
    );
    assert_eq!(rig.join("bo", |it| it.in_match("a")).unwrap(), "a");
    assert_eq!(rig.sleeping(), ["b"]);
}

#[test]
fn a_changed_seed_is_refused_for_a_match_that_runs_or_sleeps() {
    for wait in [1, MINUTE] {
        let mut rig = Rig::new(many(2, &[]));
        rig.join("ana", |it| it).unwrap();
        rig.quit("ana");
        rig.run(wait);
        rig.server.edited_world = Some(WorldSource::new("flat").set("seed=9"));
        assert!(rig.command("reload").unwrap_err().contains("the old rules stay"));
        let refusal = rig.restart_with(many(2, &["seed=9"])).unwrap_err();
        assert!(matches!(refusal, RestoreError::OtherTerrain { .. }), "{refusal}");
    }
}

#[test]
fn the_matches_of_a_world_that_is_not_served_wait_for_it() {
    let mut rig = Rig::new(many(2, &[]));
    let code = rig.join("ana", |it| it).unwrap();
    rig.command(&format!("match run {code} give ana arrow 7")).unwrap();
    rig.command("save").unwrap();
    let mut arena = many(2, &[]);
    arena.world = World::load(WorldSource::new("arena")).unwrap();
    rig.restart_with(arena).unwrap();
    assert_eq!(rig.join("ana", |it| it.in_match(&code)).unwrap_err().why, Farewell::NoSuchMatch);
    assert_ne!(rig.join("ana", |it| it).unwrap(), code);
    rig.restart_with(many(2, &[])).unwrap();
    assert_eq!(rig.command(&format!("match run {code} state players.ana.items.arrow")).unwrap(), 7);
}

#[test]
fn one_name_cannot_hold_every_match_or_fill_the_save() {
    for (keys, refused) in [(&[ROUNDS][..], 0), (&[], 6)] {
        let mut rig = Rig::new(many(2, keys));
        let opened: Vec<_> = (0..10).map(|_| rig.join("hog", Identity::in_private_match)).collect();
        assert_eq!(opened.iter().filter(|it| it.is_err()).count(), refused);
        assert_eq!(rig.running().len() + rig.sleeping().len(), 4);
        rig.join("ana", |it| it).unwrap();
    }
}

#[test]
fn a_full_save_refuses_a_new_match_until_one_is_closed() {
    let mut rig = Rig::new(many(2, &[]));
    let codes: Vec<_> = (0..1500)
        .map(|n| {
            let code = rig.join(&format!("p{}", n / 4), Identity::in_private_match).unwrap();
            rig.quit(&format!("p{}", n / 4));
            code
        })
        .collect();
    let refusal = rig.join("ana", Identity::in_private_match).unwrap_err();
    assert_eq!(
        (refusal.why, &*refusal.text),
        (Farewell::Full, "the save has its 1500 private matches")
    );
    // Operators can still start matches, up to the bound on all of them.
    for number in 0..500 {
        rig.command(&format!("match create flat --id m{number}")).unwrap();
        rig.join("bo", |it| it.in_match(&format!("m{number}"))).unwrap();
        rig.quit("bo");
    }
    assert_eq!(rig.command("match create flat").unwrap_err(), "the save has its 2000 matches");
    rig.command(&format!("match close {}", codes[0])).unwrap();
    rig.join("ana", Identity::in_private_match).unwrap();
}

#[test]
fn the_downed_of_every_match_are_listed_while_it_runs_or_sleeps() {
    let mut rig = Rig::new(many(2, &[]));
    let codes = ["ana", "bo"].map(|name| {
        let code = rig.join(name, Identity::in_private_match).unwrap();
        rig.command(&format!("match run {code} damage {name} 500")).unwrap();
        code
    });
    rig.quit("ana");
    rig.run(MINUTE * 2 / 3);
    assert_eq!((rig.sleeping().len(), rig.server.downed().len()), (1, 2));
    rig.crash();
    assert_eq!(rig.server.downed().len(), 2);
    rig.command(&format!("match close {}", codes[0])).unwrap();
    assert_eq!(rig.server.downed().len(), 1);
}

#[test]
fn one_match_is_frozen_and_stepped_while_another_runs() {
    let mut rig = Rig::new(many(2, &[]));
    for code in ["a", "b"] {
        rig.command(&format!("match create flat --id {code}")).unwrap();
    }
    rig.command("match run a tick freeze").unwrap();
    let now = |rig: &Rig| ["a", "b"].map(|code| rig.host(code).now().0);
    let [a, b] = now(&rig);
    assert_eq!(rig.command("match run a tick step 50").unwrap()["tick"], a + 50);
    rig.run(9);
    assert_eq!(now(&rig), [a + 50, b + 10]);
}

#[test]
fn after_a_restart_a_player_goes_to_the_match_that_they_last_played_in() {
    let mut rig = Rig::new(many(4, &[]));
    let own = rig.join("ana", Identity::in_private_match).unwrap();
    let newer = rig.join("bo", Identity::in_private_match).unwrap();
    for code in [&newer, &own] {
        rig.join("ana", |it| it.in_match(code)).unwrap();
    }
    rig.command("save").unwrap();
    rig.crash();
    assert_eq!(rig.join("ana", |it| it).unwrap(), own);
}

#[test]
fn a_sleeping_round_takes_back_only_those_who_have_a_place_in_it() {
    let mut rig = Rig::new(many(2, &[ROUNDS, "rules.admission.reserve_seconds=200"]));
    let code = rig.join("bo", Identity::in_private_match).unwrap();
    rig.join("ana", |it| it.in_match(&code)).unwrap();
    rig.quit("ana");
    rig.run(4 * MINUTE);
    rig.command("save").unwrap();
    rig.crash();
    rig.run(3 * MINUTE);
    rig.crash();
    assert_eq!(rig.sleeping(), [&*code]);
    assert_ne!(rig.join("ana", |it| it).unwrap(), code);
    assert_eq!(rig.join("bo", |it| it).unwrap(), code);
}

#[test]
fn a_match_that_falls_asleep_after_a_reload_wakes_with_the_new_rules() {
    let mut rig = Rig::new(many(2, &[]));
    let code = rig.join("ana", |it| it).unwrap();
    rig.server.edited_world = Some(WorldSource::new("flat").set("rules.player.health=70"));
    rig.command("reload").unwrap();
    rig.quit("ana");
    rig.run(MINUTE);
    rig.join("bo", |it| it.in_match(&code)).unwrap();
    assert_eq!(rig.host(&code).lookup("players.bo.health").unwrap(), 70.0);
}

#[test]
fn an_empty_main_gives_up_its_place_but_a_frozen_match_does_not() {
    let mut rig = Rig::new(Pure::flat(&[]));
    rig.join("ana", |it| it).unwrap();
    rig.restart_with(many(1, &[])).unwrap();
    let code = rig.join("bo", Identity::in_private_match).unwrap();
    assert_eq!(rig.sleeping(), ["main"]);
    rig.command(&format!("match run {code} tick freeze")).unwrap();
    rig.quit("bo");
    assert_eq!(rig.join("ana", |it| it).unwrap_err().why, Farewell::Full);
}

//! `visibility.walls`: an enemy who cannot be seen or heard is not sent.

use secondwind_protocol::movement::Input;
use secondwind_protocol::{BlockPos, DVec3, Refusal};
use secondwind_sim::ActionError;
use secondwind_tests::Lockstep;

/// A wall along x = 5 that ends at z = 4, with Ana and Cy on one side and Bo, an enemy, on the other.
fn walled(walls: bool) -> Lockstep {
    let settings = [
        &format!("rules.visibility.walls={walls}"),
        "rules.preset=royale",
        "rules.round.enabled=false",
        "rules.death.respawn=never",
    ];
    let mut game = Lockstep::new(&settings, &["ana", "bo", "cy"]);
    game.command(&["fill 5 64 -30 5 70 3 stone", "team bo blue", "tp bo 12.5 64 -4.5"]);
    game.command(&["tp ana 0.5 64 -4.5", "tp cy 0.5 64 -9.5"]);
    game.run(15);
    game
}

fn is_sent(game: &Lockstep, whom: &str, to: &str) -> bool {
    game.view(to).find(whom).and_then(|id| game.view(to).entity(id)).is_some()
}

#[test]
fn a_wall_hides_enemies_and_npcs_but_not_teammates() {
    for walls in [false, true] {
        let mut game = walled(walls);
        game.command(&["tp cy 12.5 64 -9.5", "summon dummy 9.5 64 -4.5 --tag post"]);
        game.run(15);
        let sent = ["bo", "post", "cy"].map(|whom| is_sent(&game, whom, "ana"));
        assert_eq!(sent, [!walls, !walls, true]);
    }
}

#[test]
fn an_enemy_is_sent_while_they_are_heard() {
    let mut game = walled(true);
    game.command(&["give bo pistol", "give bo bullet"]);
    game.act("bo", "equip pistol");
    game.act("bo", "shoot 30 65 0");
    assert!(is_sent(&game, "bo", "ana"));
    game.run(15);
    assert!(!is_sent(&game, "bo", "ana"));

    game.act("bo", "walk -1 0");
    game.run(15);
    assert!(!is_sent(&game, "bo", "ana"), "footsteps carry eight blocks");
    game.run(10);
    assert!(is_sent(&game, "bo", "ana"));
}

#[test]
fn nobody_pops_in_late_round_a_corner() {
    for (runner, delay) in [("ana", 0), ("ana", 4), ("bo", 0), ("bo", 4)] {
        let mut game = walled(true);
        let places = if runner == "ana" { ["3.5", "25.5"] } else { ["-14.5", "7.5"] };
        game.command(&[
            &format!("tp ana {} 64 -4.5", places[0]),
            &format!("tp bo {} 64 -4.5", places[1]),
        ]);
        game.delay("ana", delay);
        game.run(20);
        assert!(!is_sent(&game, "bo", "ana"));
        game.client(runner).steer(Some(Input { sprint: true, ..Input::toward(DVec3::Z) }));

        // Ana looks from where she has predicted herself to be, at Bo as her snapshots would show him.
        let bo = |game: &Lockstep| {
            DVec3::new(game.number("players.bo.x"), 64.0, game.number("players.bo.z"))
        };
        let mut bo_was = vec![bo(&game); delay as usize + 1];
        let mut ticks_early = 0;
        while !game.view("ana").sees(bo_was[0]) {
            ticks_early += u32::from(is_sent(&game, "bo", "ana"));
            game.run(1);
            bo_was.remove(0);
            bo_was.push(bo(&game));
        }
        assert!((1..=10).contains(&ticks_early), "{runner}, {delay}: {ticks_early}");
    }
}

#[test]
fn the_dead_follow_a_teammate_and_learn_only_what_that_teammate_does() {
    let mut game = walled(true);
    game.command(&["tp ana 12.5 64 -8.5"]);
    game.run(1);
    assert!(is_sent(&game, "bo", "ana"));
    game.command(&["kill ana"]);
    game.run(15);
    assert_eq!(game.view("ana").following(), Some(game.id("cy")));
    assert_eq!(game.view("ana").position(), game.view("cy").position());
    assert!(is_sent(&game, "cy", "ana") && !is_sent(&game, "bo", "ana"));

    game.act("ana", "follow bo");
    assert_eq!(game.result("ana"), Some(Err(ActionError::Refused(Refusal::NotTeammate))));
    game.act("cy", "follow ana");
    assert_eq!(game.result("cy"), Some(Err(ActionError::Refused(Refusal::NotAllowed))));

    game.command(&["tp cy 12.5 64 -9.5"]);
    assert!(is_sent(&game, "bo", "ana"));
    game.command(&["kill cy"]);
    assert_eq!((game.view("ana").following(), game.view("ana").entities().count()), (None, 0));
}

#[test]
fn no_offer_gives_away_a_downed_enemy() {
    for walls in [false, true] {
        let mut game = walled(walls);
        game.command(&["team cy blue", "damage bo 500"]);
        assert_eq!(game.view("ana").offers().is_empty(), walls);
    }
}

#[test]
fn a_wall_that_no_jump_can_see_over_hides_an_enemy() {
    let mut game = walled(true);
    game.command(&["fill 5 67 -30 5 70 3 air", "tp ana -9.5 64 -14.5", "tp bo 20.5 64 -14.5"]);
    game.run(15);
    assert!(!is_sent(&game, "bo", "ana"));
}

#[test]
fn an_enemy_below_a_ledge_is_sent_before_the_viewer_gets_there() {
    let mut game = walled(true);
    game.command(&["fill 40 64 -20 59 83 20 stone", "tp ana 58.9 84 0.5", "tp bo 66.5 64 0.5"]);
    game.run(15);
    assert!(!game.view("ana").sees(game.view("bo").position()));
    assert!(is_sent(&game, "bo", "ana"));
}

#[test]
fn nothing_where_a_player_fell_is_sent_once_they_follow_a_teammate() {
    let mut game = walled(true);
    // That is too far for Cy to have the place's terrain, but near enough for Ana to keep it.
    game.command(&[
        "tp ana 12.5 64 -8.5",
        "tp cy 96.5 64 -4.5",
        "give bo pistol",
        "give bo bullet 9",
    ]);
    game.run(15);
    game.command(&["kill ana"]);
    game.client("ana").take_cues();
    game.command(&["setblock 10 64 -6 dirt"]);
    for action in ["equip pistol", "drop bullet", "shoot 12 65 -30"] {
        game.act("bo", action);
    }
    game.run(2);

    let sent: Vec<_> = game.view("ana").entities().map(|seen| seen.id).collect();
    assert_eq!(sent, [game.id("cy")]);
    assert!(game.client("ana").take_cues().is_empty() && !game.client("bo").take_cues().is_empty());
    assert_eq!(game.view("ana").terrain().get(BlockPos::new(10, 64, -6)), None);
}

#[test]
fn an_enemy_whom_only_the_dead_player_saw_does_not_linger() {
    let mut game = walled(true);
    game.command(&["tp ana 12.5 64 -8.5"]);
    game.run(1);
    assert!(is_sent(&game, "bo", "ana"));
    game.command(&["kill ana"]);
    assert!(!is_sent(&game, "bo", "ana"));
}

//! Interpolation, lag compensation and late inputs.

use secondwind::{Replay, WorldSource};
use secondwind_protocol::movement::{Input, MIDDLE};
use secondwind_protocol::{DVec3, Event, Refusal, Request, TICK};
use secondwind_sim::ActionError;
use secondwind_sim::testbed::{Link, Setup};
use secondwind_tests::Lockstep;

const REWIND: &str = "rules.combat.rewind_seconds=0.25";
const JUMP: Input = Input { x: 127, z: 0, facing: 0, jump: true, sprint: true };

/// Ana sees four ticks late, and Bo, an enemy, runs in `direction` from `start`.
fn chase(settings: &[&str], start: &str, direction: DVec3) -> Lockstep {
    let mut game = Lockstep::new(&[settings, &["rules.combat.pvp=true"]].concat(), &["ana", "bo"]);
    game.command(&[
        "team bo blue",
        "give ana pistol",
        "give ana bullet 9",
        &format!("tp bo {start}"),
    ]);
    game.delay("ana", 4);
    game.run(10);
    game.client("bo").steer(Some(Input { sprint: true, ..Input::toward(direction) }));
    game
}

/// Ana fires at where she saw Bo `ticks_earlier` than her latest snapshot, and says so.
fn shot_hits(settings: &[&str], ticks_earlier: f64) -> (bool, Lockstep) {
    let mut game = chase(settings, "3.5 64 -1.5", DVec3::Z);
    game.act("ana", "equip pistol");
    game.run(12);
    let moment = game.view("ana").now().0 as f64 - ticks_earlier;
    let mark = game.view("ana").position_at(game.id("bo"), moment).unwrap() + MIDDLE;
    game.client("ana").act_at(moment, Request::Shoot(mark).into());
    game.run(5);
    (game.number("players.bo.health") < 100.0, game)
}

#[test]
fn a_shot_hits_what_its_player_saw_if_the_rules_rewind_that_far() {
    assert!(shot_hits(&[REWIND], 0.0).0);
    assert!(shot_hits(&[], 0.0).0);
    assert!(!shot_hits(&["rules.combat.rewind_seconds=0"], 0.0).0);
    assert!(!shot_hits(&["rules.combat.rewind_seconds=0.1"], 0.0).0);
}

#[test]
fn a_claim_reaches_no_further_back_than_the_round_trip_explains() {
    let generous = ["rules.combat.rewind_seconds=1"];
    assert!(shot_hits(&generous, 2.0).0);
    assert!(!shot_hits(&generous, 5.0).0);
}

#[test]
fn a_rewound_shot_replays_exactly() {
    let (_, game) = shot_hits(&[REWIND], 0.0);
    let mut replay = Replay::open(&game.recording[..]).unwrap();
    let replayed = std::iter::from_fn(|| replay.next_tick().unwrap()).flatten();
    assert_eq!(replayed.map(|stamped| stamped.event).collect::<Vec<_>>(), game.events);
}

/// Ana acts on the last tick on which she sees Bo within `range`. Returns whether that was refused.
fn is_refused_at_the_edge(mut game: Lockstep, range: f64, action: &str) -> bool {
    let distance = |game: &Lockstep| game.view("ana").entity(game.id("bo")).unwrap().pos.x - 0.5;
    while distance(&game) < range - 0.31 {
        game.run(1);
    }
    assert!(distance(&game) <= range && game.number("players.bo.x") - 0.5 > range);
    game.act("ana", action);
    game.events.iter().any(|it| matches!(it, Event::Refused { reason: Refusal::OutOfReach, .. }))
}

#[test]
fn strikes_revives_and_finishers_reach_what_their_player_saw() {
    for (rewind, refused) in [(REWIND, false), ("rules.combat.rewind_seconds=0", true)] {
        let game = chase(&[rewind], "1.5 64 0.5", DVec3::X);
        assert_eq!(is_refused_at_the_edge(game, 3.0, "attack bo"), refused);

        let crawling = [
            rewind,
            "rules.preset=royale",
            "rules.down.crawl_percent=100",
            "rules.down.when_alone=down",
            "rules.round.enabled=false",
            "rules.revive.range=3",
            "rules.revive.by=anyone",
        ];
        for action in ["revive bo", "finish bo"] {
            let mut game = chase(&crawling, "1.5 64 0.5", DVec3::X);
            game.command(&["damage bo 500"]);
            assert_eq!(is_refused_at_the_edge(game, 3.0, action), refused, "{action}");
        }
    }
}

#[test]
fn a_request_waits_for_the_inputs_before_it_but_not_for_ever() {
    for (late, answer) in [(3, Ok(())), (20, Err(ActionError::Refused(Refusal::OutOfReach)))] {
        let mut game = Lockstep::new(&[], &["ana"]);
        game.command(&["summon dummy 3.8 64 0.5 --tag post"]);
        game.hold_inputs("ana", true);
        game.client("ana").steer(Some(Input::toward(DVec3::X)));
        game.run(2);
        game.client("ana").steer(None);
        game.act("ana", "attack post");
        game.run(late);
        game.hold_inputs("ana", false);
        game.run(3);
        assert_eq!(game.result("ana"), Some(answer));
    }
}

#[test]
fn a_late_input_in_mid_jump_causes_no_correction() {
    let mut game = Lockstep::new(&[], &["ana"]);
    game.client("ana").steer(Some(JUMP));
    game.run(3);
    game.hold_inputs("ana", true);
    game.run(3);
    game.hold_inputs("ana", false);
    game.run(30);
    assert_eq!(game.client("ana").corrections(), 0);
}

#[test]
fn holding_inputs_back_wins_no_speed_and_no_hovering() {
    let mut game = Lockstep::new(&[], &["ana"]);
    game.client("ana").steer(Some(JUMP));
    game.run(4);
    assert!(game.number("players.ana.y") > 65.0);
    game.hold_inputs("ana", true);
    game.run(8);
    assert_eq!(game.number("players.ana.y"), 64.0, "it lands when a jump with no inputs would");
    game.hold_inputs("ana", false);
    let before = game.number("players.ana.x");
    game.run(10);
    assert!(game.number("players.ana.x") - before < 10.0 * 0.3 + 1e-6);

    // One input in every five ticks must not make a long fall five times as slow.
    let fall_ticks = |stingy: bool| {
        let mut game = Lockstep::new(&["rules.hazards.fall_damage=0"], &["ana"]);
        game.command(&["tp ana 0.5 100 0.5"]);
        let falls = |tick: &u32| {
            game.hold_inputs("ana", false);
            game.hold_inputs("ana", stingy && !tick.is_multiple_of(5));
            game.run(1);
            game.number("players.ana.y") > 64.0
        };
        (0..200).take_while(falls).count()
    };
    assert!(fall_ticks(true) <= fall_ticks(false) + 5);
}

#[test]
fn a_walker_is_drawn_smoothly_on_a_bad_link_and_never_between_the_ends_of_a_teleport() {
    for link in [Link::WIFI, Link::FAR] {
        let mut sim = Setup::new(WorldSource::new("flat")).unwrap().link(link).start().unwrap();
        // The first to join has the spawn itself.
        for name in ["bo", "ana"] {
            sim.join(name).unwrap();
            sim.client(name).unwrap().steer(Some(Input::toward(DVec3::X)));
        }
        let bo = sim.view("ana").unwrap().find("bo").unwrap();
        let mut drawn = Vec::new();
        for tick in 0..400 {
            match tick {
                300 => drop(sim.command("tp bo 60.5 64 20.5").unwrap()),
                _ => sim.tick().unwrap(),
            }
            let ana = sim.lagging_client("ana").unwrap();
            for _ in 0..3 {
                ana.pass_time(TICK / 3);
                drawn.push(ana.view().position_at(bo, ana.view().moment()).unwrap());
            }
        }
        assert!(drawn.iter().all(|pos| [0.5, 20.5].contains(&pos.z)));
        assert_eq!(drawn.last().unwrap().z, 20.5);
        // Walking covers a fifteenth of a block in a frame.
        let strides: Vec<f64> =
            drawn[150..850].windows(2).map(|it| (it[1].x - it[0].x) * 15.0).collect();
        let even = strides.iter().filter(|stride| (0.85..1.15).contains(*stride)).count();
        assert!(even >= strides.len() * 97 / 100, "{link}: {even} of {}", strides.len());
    }
}

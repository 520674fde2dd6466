//! Spectators of a recording, and of a match that is shown late.

use secondwind::{Opening, Replay};
use secondwind_protocol::{
    Block, BlockPos, DVec3, Farewell, LifeState, Refusal, Request, Tick, Ticks,
};
use secondwind_sim::{ActionError, Identity, View};
use secondwind_tests::{Lockstep, Pure};
use std::time::Duration;

const CELL: BlockPos = BlockPos { x: 3, y: 70, z: 3 };

fn spectator() -> Identity {
    Identity::new("guest", [0; 32]).as_spectator()
}

fn view(game: &mut Lockstep) -> &View {
    game.client("guest").view()
}

fn ask(game: &mut Lockstep, request: Request) {
    game.client("guest").act(request.into());
    game.run(3);
}

/// Shows a game in which ana goes down on tick 301 and is up on tick 502, when a block is set too.
fn cinema() -> Lockstep {
    let mut game = Lockstep::new(&[], &["ana", "bo"]);
    game.run(292);
    game.command(&["damage ana 500"]);
    game.run(200);
    game.command(&["revive ana", "setblock 3 70 3 dirt"]);
    game.run(98);
    let mut replay = Replay::open(&game.recording[..]).unwrap();
    replay.keep_timeline(Ticks(1000));
    while replay.next_tick().unwrap().is_some() {}

    let mut settings = Pure::flat(&[]);
    settings.spectators = true;
    settings.opening = Some(Opening::Playback(replay.take_timeline().unwrap().into()));
    let mut cinema = Lockstep::with(settings, &[]);
    cinema.join(&spectator());
    cinema
}

#[test]
fn a_spectator_of_a_recording_seeks_both_ways_and_is_shown_each_ticks_bodies_and_blocks() {
    let mut cinema = cinema();
    let timeline = view(&mut cinema).timeline().unwrap().clone();
    let marks: Vec<_> = timeline.marks.iter().map(|mark| (mark.at.0, mark.state)).collect();
    assert_eq!(
        (timeline.last, marks),
        (Tick(600), vec![(301, LifeState::Downed), (502, LifeState::Alive)])
    );

    ask(&mut cinema, Request::Speed(0));
    for (tick, state, block) in [
        (502, LifeState::Alive, Block::Dirt),
        (501, LifeState::Downed, Block::Air),
        (502, LifeState::Alive, Block::Dirt),
        (301, LifeState::Downed, Block::Air),
        (300, LifeState::Alive, Block::Air),
    ] {
        ask(&mut cinema, Request::Seek(Tick(tick)));
        cinema.run(5);
        let view = view(&mut cinema);
        let seen = (view.now().0, view.player("ana").unwrap().state, view.terrain().get(CELL));
        assert_eq!(seen, (tick, state, Some(block)));
    }
}

#[test]
fn a_recording_runs_at_the_speed_that_is_asked_for_and_stops_at_its_end() {
    let mut cinema = cinema();
    for (percent, ticks) in [(25, 5), (800, 160), (0, 0)] {
        ask(&mut cinema, Request::Speed(percent));
        let before = view(&mut cinema).now();
        cinema.run(20);
        assert_eq!(before.until(view(&mut cinema).now()), Ticks(ticks));
    }
    ask(&mut cinema, Request::Speed(801));
    assert_eq!(cinema.result("guest"), Some(Err(ActionError::Refused(Refusal::OutOfBounds))));
    ask(&mut cinema, Request::Speed(100));
    ask(&mut cinema, Request::Seek(Tick(u64::MAX)));
    assert_eq!(view(&mut cinema).now(), Tick(600));
}

#[test]
fn a_free_camera_is_sent_what_is_near_it_and_nobody_can_play_in_a_recording() {
    let mut cinema = cinema();
    ask(&mut cinema, Request::Fly(Some(DVec3::new(200.0, 70.0, 0.0))));
    cinema.run(10);
    assert_eq!(view(&mut cinema).terrain().get(BlockPos::new(200, 63, 0)), Some(Block::Stone));
    assert_eq!(view(&mut cinema).entities().count(), 0);
    ask(&mut cinema, Request::Fly(None));
    assert_eq!(view(&mut cinema).entities().count(), 2);

    cinema.join(&Identity::new("cy", [0; 32]));
    assert_eq!(cinema.client("cy").goodbye().unwrap().why, Farewell::Kicked);
    cinema.server.submit("kill ana");
    assert!(
        cinema.server.step().replies[0].1.as_ref().is_err_and(|why| why.contains("a recording"))
    );
}

#[test]
fn a_match_between_players_is_shown_late_and_no_request_brings_it_nearer() {
    let mut settings = Pure::flat(&["rules.combat.pvp=true"]);
    (settings.spectators, settings.spectator_delay) = (true, Duration::from_secs(5));
    let mut game = Lockstep::with(settings, &["ana", "bo"]);
    game.join(&spectator());
    game.run(50);
    assert_eq!(view(&mut game).players().count(), 0, "the match is younger than its delay");

    game.run(400);
    for request in [Request::Seek(Tick(9999)), Request::Speed(800), Request::Fly(Some(DVec3::ZERO))]
    {
        ask(&mut game, request);
        assert_eq!(game.result("guest"), Some(Err(ActionError::Refused(Refusal::NotAllowed))));
    }
    game.command(&["damage ana 500", "setblock 3 70 3 dirt"]);
    let shown = |game: &mut Lockstep| {
        (view(game).player("ana").unwrap().state, view(game).terrain().get(CELL))
    };
    game.run(99);
    assert_eq!(shown(&mut game), (LifeState::Alive, Some(Block::Air)));
    game.run(1);
    assert_eq!(shown(&mut game), (LifeState::Downed, Some(Block::Dirt)));
    assert_eq!(view(&mut game).playback().unwrap().delay, Ticks(100));
}

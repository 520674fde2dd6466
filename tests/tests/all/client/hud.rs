//! A client is told all that it needs to draw a HUD.

use crate::client::bots::{flat, run};
use secondwind_sim::hud::{Banner, Hud};
use secondwind_sim::protocol::{BlockPos, DVec3, Event, PingKind, Request, RoundStatus, WorkKind};
use secondwind_sim::testbed::Sim;

fn hud(sim: &mut Sim, name: &str) -> Hud {
    sim.view(name).unwrap().hud().unwrap()
}

#[test]
fn the_downed_screen_greys_and_quickens_and_ticks_through_the_last_five_seconds() {
    let mut sim = flat("squad", &[], &["ana", "bo"]);
    assert_eq!(hud(&mut sim, "ana").down, None);
    run(&mut sim, &["/damage ana 500"]);
    let early = hud(&mut sim, "ana").down.unwrap();
    assert_eq!((early.countdown.unwrap().seconds_left, early.give_up), (45.0, true));
    run(&mut sim, &["39"]);
    let late = hud(&mut sim, "ana").down.unwrap();
    assert!(late.desaturation > early.desaturation && late.heartbeat > early.heartbeat);
    let ticks = [(); 6].map(|()| {
        let tick = hud(&mut sim, "ana").down.unwrap().final_second;
        run(&mut sim, &["1"]);
        tick
    });
    assert_eq!(ticks, [None, Some(5), Some(4), Some(3), Some(2), Some(1)]);
    assert!(hud(&mut sim, "ana").comeback.is_some());
}

#[test]
fn the_self_revive_prompt_needs_the_kit_and_a_charge() {
    let mut sim = flat("squad", &[], &["ana", "bo"]);
    let prompt = |sim: &mut Sim| {
        let hud = hud(sim, "ana");
        (hud.down.unwrap().self_revive, hud.self_revives)
    };
    run(&mut sim, &["/damage ana 500"]);
    assert_eq!(prompt(&mut sim), (None, 1));
    run(&mut sim, &["/give ana revive_kit 2"]);
    assert_eq!(prompt(&mut sim), (Some("revive_kit".into()), 1));
    run(&mut sim, &["ana: use revive_kit", "5"]);
    let cooldowns = hud(&mut sim, "ana").cooldowns;
    assert_eq!((cooldowns.invulnerable, cooldowns.wounded), (2.0, 8.0));
    run(&mut sim, &["3", "/damage ana 500"]);
    assert_eq!(prompt(&mut sim), (None, 0));
}

#[test]
fn a_downed_teammate_is_marked_at_any_distance_and_prompts_only_in_range() {
    let mut sim = flat("squad", &[], &["ana", "bo", "cy"]);
    run(&mut sim, &["/tp bo 0.5 64 0.5", "/tp ana 300.5 64 0.5", "/damage ana 500", "9"]);
    let far = hud(&mut sim, "bo").teammates.remove(0);
    assert_eq!((far.marker, far.distance), (DVec3::new(300.5, 64.0, 0.5), 300.0));
    assert_eq!((far.ring.unwrap().share_left, far.prompt), (0.8, None));

    run(&mut sim, &["/tp bo 298.5 64 0.5"]);
    assert!(matches!(hud(&mut sim, "bo").teammates[0].prompt, Some(Request::Revive(_))));
    run(&mut sim, &["bo: revive ana", "1.5"]);
    let channel = hud(&mut sim, "bo").channel.unwrap();
    assert_eq!((channel.kind, channel.progress), (WorkKind::Revive, 0.5));
    assert_eq!(hud(&mut sim, "ana").down.unwrap().help.as_ref(), Some(&channel));
    assert_eq!(hud(&mut sim, "cy").teammates[0].help, Some(channel));
}

#[test]
fn an_enemy_gets_a_downed_flag_and_an_execution_prompt_but_no_marker_or_ping() {
    let mut sim = flat("royale", &[], &["ana", "bo", "cy"]);
    run(&mut sim, &["/team cy blue", "/damage ana 500", "ana: ping"]);
    let enemy = hud(&mut sim, "cy");
    assert!(enemy.teammates.is_empty() && enemy.pings.is_empty());
    assert!(matches!(enemy.enemies[0].prompt, Some(Request::Finish(_))));
    assert_eq!(hud(&mut sim, "bo").pings[0].kind, PingKind::Help);

    run(&mut sim, &["cy: finish ana", "1"]);
    let warning = hud(&mut sim, "bo").finishers.remove(0);
    assert_eq!((warning.by, warning.seconds_left), (Some("cy".into()), Some(1.0)));
    run(&mut sim, &["5"]);
    assert_eq!(hud(&mut sim, "bo").pings, []);

    run(&mut sim, &["/tp bo 20.5 64 20.5", "/tp cy 24.5 64 20.5", "bo: revive ana"]);
    let pad = hud(&mut sim, "cy").pads.remove(0);
    assert_eq!((pad.held_by, pad.contested), (Some("players".into()), true));
}

#[test]
fn banners_lives_and_the_wipe_sting_follow_the_round() {
    let mut sim = flat("squad-heroic", &[], &["ana", "bo"]);
    run(&mut sim, &["/revives off", "4"]);
    assert_eq!(hud(&mut sim, "ana").banners[0], Banner::RevivesEnding(6.0));
    run(&mut sim, &["6", "/kill bo"]);
    let fighting = hud(&mut sim, "ana");
    assert_eq!((fighting.lives, fighting.wipe_sting), (Some(5), false));
    let [Banner::RevivesOff, Banner::News(news)] = &fighting.banners[..] else {
        panic!("{fighting:?}")
    };
    assert!(matches!(news.event, Event::Died { .. }));

    run(&mut sim, &["/kill ana"]);
    let wiped = hud(&mut sim, "ana");
    assert_eq!((wiped.wipe_sting, wiped.mission.status), (true, RoundStatus::Failed));
}

#[test]
fn the_stun_cue_pulses_on_the_gravestone() {
    let mut sim = flat("gravestone", &[], &["ana", "bo"]);
    run(&mut sim, &["/damage ana 500", "1.25"]);
    let hud = hud(&mut sim, "bo");
    let stone = BlockPos::new(0, 64, 0);
    assert_eq!((hud.stuns[0].stone, hud.stuns[0].phase), (Some(stone), 0.25));
    assert_eq!(hud.teammates[0].prompt, Some(Request::Break(stone)));
}

#[test]
fn the_mission_says_that_the_grace_period_is_running_and_why() {
    let mut sim = flat("casualty", &[], &["ana"]);
    run(&mut sim, &["/damage ana 500", "10"]);
    let Hud { mission, vitals, .. } = hud(&mut sim, "ana");
    assert_eq!((mission.status, mission.seconds_left), (RoundStatus::Grace, Some(20.0)));
    assert!(mission.why.contains("unconscious"), "{}", mission.why);
    assert_eq!(vitals.unwrap().bleeding, 2.0);
}

#[test]
fn a_cast_shows_its_cooldown_and_no_prompt_until_it_is_over() {
    let mut sim = flat("mmo", &[], &["ana", "bo", "cy"]);
    run(&mut sim, &["/damage ana 500", "/damage cy 500", "bo: revive ana", "4"]);
    let cooling = hud(&mut sim, "bo");
    assert_eq!((cooling.cooldowns.cast, &cooling.teammates[0].prompt), (30.0, &None));
    run(&mut sim, &["30"]);
    assert!(hud(&mut sim, "bo").teammates[0].prompt.is_some());
}

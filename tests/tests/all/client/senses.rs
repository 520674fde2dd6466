//! What a client is sent so that it can draw and hear a fight.

use secondwind_protocol::movement::Aim;
use secondwind_protocol::{CueKind, DVec3, Event, Farewell, Look, Refusal, Stance, WorkKind};
use secondwind_sim::{ActionError, Identity, Seen};
use secondwind_tests::Lockstep;

fn seen(game: &Lockstep, whom: &str, by: &str) -> Seen {
    *game.view(by).entity(game.id(whom)).unwrap()
}

fn heard(game: &mut Lockstep, name: &str) -> Vec<CueKind> {
    game.client(name).take_cues().into_iter().map(|(_, cue)| cue.kind).collect()
}

#[test]
fn others_see_where_a_player_looks_what_they_hold_and_what_they_do() {
    let mut game =
        Lockstep::new(&["rules.preset=royale", "rules.down.drag_percent=50"], &["ana", "bo"]);
    let aim = Aim { yaw: 12_345, pitch: -40 };
    game.client("ana").look(Some(aim));
    game.command(&["give ana bow"]);
    game.act("ana", "equip bow");
    assert_eq!(seen(&game, "ana", "bo").aim, aim);
    assert_eq!(&**game.view("bo").held_item(&seen(&game, "ana", "bo")).unwrap().0, "bow");

    assert_eq!(seen(&game, "ana", "bo").stance, Stance::Standing);
    game.command(&["damage ana 500"]);
    assert_eq!(seen(&game, "ana", "bo").stance, Stance::Crawling);
    game.act("bo", "drag ana");
    assert_eq!(seen(&game, "ana", "bo").stance, Stance::Dragged);
    assert_eq!(seen(&game, "bo", "ana").work, Some(WorkKind::Drag));
}

#[test]
fn a_shot_is_seen_heard_and_felt_from_its_direction() {
    let mut game = Lockstep::new(&["rules.combat.pvp=true"], &["ana", "bo", "cy"]);
    game.command(&[
        "team bo blue",
        "tp bo 10.5 64 0.5",
        "tp cy 0.5 64 40.5",
        "give ana bow",
        "give ana arrow 9",
    ]);
    game.act("ana", "equip bow");
    game.act("ana", "shoot 10.5 65.6 0.5");
    let view = game.view("bo");
    let flight = view.entities().find_map(|seen| seen.flight).unwrap();
    let bow = view.briefing().items.keys().position(|item| &**item == "bow").unwrap();
    assert_eq!((flight.weapon, flight.owner), (Look::Item(bow as u16), game.id("ana")));
    assert_eq!(flight.velocity, DVec3::X * 40.0);

    game.run(6);
    assert_eq!(heard(&mut game, "bo"), [CueKind::Shot, CueKind::Hit]);
    assert_eq!(heard(&mut game, "cy"), [CueKind::Shot], "a hit carries less far");
    assert_eq!(game.view("bo").hud().unwrap().hurts[0].direction.x, -1.0);
    assert_eq!(game.view("ana").hud().unwrap().hurts, []);
}

#[test]
fn swings_impacts_blasts_and_digging_are_heard() {
    use CueKind::*;
    let mut game = Lockstep::new(&[], &["ana"]);
    game.command(&[
        "summon dummy 2.5 64 0.5 --tag post",
        "give ana bow",
        "give ana arrow",
        "give ana grenade",
    ]);
    for (actions, cues) in [
        (&["attack post"][..], &[Swing, Hit][..]),
        (&["break -1 63 2"], &[Dig, Dig, Dig]),
        (&["equip bow", "shoot -5 63 0"], &[Shot, Impact]),
        (&["equip grenade", "shoot -12 64 0"], &[Shot, Blast]),
    ] {
        for action in actions {
            game.act("ana", action);
        }
        game.run(40);
        assert_eq!(heard(&mut game, "ana"), cues);
    }
}

#[test]
fn breath_counts_down_under_water() {
    let mut game = Lockstep::new(&["rules.hazards.breath_seconds=10"], &["ana"]);
    let breath = |game: &Lockstep| game.view("ana").hud().unwrap().breath;
    assert_eq!(breath(&game), None);
    game.command(&["fill 0 64 0 0 66 0 water"]);
    game.run(39);
    assert_eq!(breath(&game), Some(8.0));
    game.command(&["tp ana 5.5 64 0.5"]);
    assert_eq!(breath(&game), None);
}

#[test]
fn a_teammates_place_and_health_come_from_any_distance_and_an_enemys_do_not() {
    let mut game = Lockstep::new(&[], &["ana", "bo", "cy"]);
    game.command(&["team cy blue", "tp bo 300.5 64 0.5", "tp cy 300.5 64 0.5", "damage bo 30"]);
    game.run(5);
    let view = game.view("ana");
    assert_eq!(view.teammate_body(game.id("bo")), Some((DVec3::new(300.5, 64.0, 0.5), 70.0)));
    assert_eq!(view.teammate_body(game.id("cy")), None);
}

#[test]
fn team_chat_stays_in_the_team_and_a_mute_stops_it() {
    let mut game = Lockstep::new(&[], &["ana", "bo", "cy"]);
    game.command(&["team cy blue"]);
    game.act("ana", "say-team /go \u{1b}left");
    let said = Event::TeamChat { player: "ana".into(), text: "/go \u{fffd}left".into() };
    let mut hears = |name| game.client(name).take_events().iter().any(|it| it.event == said);
    assert_eq!(["ana", "bo", "cy"].map(&mut hears), [true, true, false]);
    game.command(&["mute ana"]);
    game.act("ana", "say-team hello");
    assert_eq!(game.result("ana"), Some(Err(ActionError::Refused(Refusal::NotAllowed))));
}

#[test]
fn a_display_name_is_in_any_script_but_is_never_another_players_name() {
    let mut game = Lockstep::new(&[], &["ana"]);
    let bo = Identity::new("bo", [0; 32]);
    game.join(&bo.clone().with_display_name("波 Ψ"));
    game.join(&Identity::new("cy", [0; 32]));
    for viewer in ["ana", "bo", "cy"] {
        assert_eq!(game.view(viewer).display_name(game.id("bo")), Some("波 Ψ"));
    }
    game.join(&Identity::new("eve", [0; 32]).with_display_name("波\u{200b} ψ"));
    assert_eq!(game.client("eve").goodbye().unwrap().why, Farewell::BadName);
    game.join(&bo.clone().with_display_name("波 Ψ"));
    assert_eq!(game.client("bo").goodbye(), None);
    game.join(&bo);
    assert_eq!(game.view("ana").display_name(game.id("bo")), Some("bo"));

    for bad in
        ["", " ", "ANA", " ana", "ana\u{200b}", "\u{3164}", "a\nb", "\u{202e}ana", &"波".repeat(33)]
    {
        game.join(&Identity::new("di", [0; 32]).with_display_name(bad));
        assert_eq!(game.client("di").goodbye().unwrap().why, Farewell::BadName, "{bad:?}");
    }
}

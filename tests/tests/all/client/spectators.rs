//! Watching without playing.

use secondwind_protocol::{Event, Farewell, Refusal};
use secondwind_sim::{ActionError, Identity};
use secondwind_tests::{Lockstep, Pure};

fn spectator() -> Identity {
    Identity::new("guest", [0; 32]).as_spectator()
}

fn watched() -> Lockstep {
    let mut settings = Pure::flat(&[]);
    settings.spectators = true;
    let mut game = Lockstep::with(settings, &["ana", "bo"]);
    game.command(&["team bo blue", "tp bo 300.5 64 0.5"]);
    game.join(&spectator());
    game
}

#[test]
fn nobody_watches_unless_the_operator_allows_it() {
    let mut game = Lockstep::new(&[], &["ana"]);
    game.join(&spectator());
    assert_eq!(game.client("guest").goodbye().unwrap().why, Farewell::Kicked);
}

#[test]
fn a_spectator_sees_what_the_followed_player_does_and_is_not_in_the_game() {
    let mut game = watched();
    let (ana, bo) = (game.id("ana"), game.id("bo"));
    assert_eq!(game.view("guest").following(), Some(ana));
    assert!(game.view("guest").entity(ana).is_some() && game.view("guest").entity(bo).is_none());
    assert_eq!(game.server.online(), 2);
    assert!(game.server.lookup("players.guest").is_none());

    game.act("guest", "follow bo");
    game.run(2);
    assert!(game.view("guest").entity(bo).is_some());
}

#[test]
fn a_spectator_can_neither_speak_nor_hear_team_chat() {
    let mut game = watched();
    game.act("guest", "say hello");
    game.run(2);
    assert_eq!(game.result("guest"), Some(Err(ActionError::Refused(Refusal::NotAllowed))));

    game.client("guest").take_events();
    game.act("ana", "say-team secret");
    game.act("ana", "say open");
    game.run(2);
    let heard = game.client("guest").take_events();
    assert!(matches!(&heard[..], [only] if matches!(only.event, Event::Chat { .. })), "{heard:?}");
}

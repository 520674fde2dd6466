//! A real server is replaced while the Rust client's bots play on it.

use secondwind_protocol::{Event, Farewell, Interruption, LifeState, Outcome, Request};
use secondwind_sim::{Action, ActionError, Bot, Client, Dialer, Identity, Keyring};
use secondwind_tests::wire::NETWORK;
use secondwind_tests::{PATIENCE, Player, Serve};
use std::path::Path;
use tempfile::tempdir;
use tokio::task::JoinHandle;

fn join(server: &Serve, folder: &Path, name: &str, ask: impl Fn(Identity) -> Identity) -> Bot {
    let keyring = Keyring::open(&folder.join("keyring")).unwrap();
    NETWORK.block_on(async {
        let dialer = Dialer::new().unwrap();
        let dialled = dialer.dial(server.quic, None).await.unwrap();
        let mut bot = Bot::log_in_with(&dialer, dialled, &keyring, name, ask, 0).await.unwrap();
        bot.until(Client::is_playing).await.unwrap();
        bot
    })
}

fn ending<T>(task: JoinHandle<T>) -> T {
    NETWORK.block_on(async { tokio::time::timeout(PATIENCE, task).await }).unwrap().unwrap()
}

/// Stops the server, and starts another on its address.
fn replace(server: Serve, folder: &Path, args: &str) -> Serve {
    let args = format!("{args} --bind={}", server.quic);
    server.ctl("stop");
    server.wait().ok();
    Serve::start(folder, &args)
}

#[test]
fn bots_come_back_to_their_private_match_and_finish_a_revive() {
    let folder = tempdir().unwrap();
    let args = "flat --matches 3 --set rules.preset=squad --set rules.down.on_disconnect=die";
    let server = Serve::start(folder.path(), args);
    let mut ana = join(&server, folder.path(), "ana", Identity::in_private_match);
    let code = ana.view().match_code().unwrap().to_owned();
    let mut bo = join(&server, folder.path(), "bo", |it| it.in_match(&code));
    let ana = NETWORK.spawn(async move {
        let is = |state| move |it: &Client| it.view().me().unwrap().state == state;
        ana.until(is(LifeState::Downed)).await?;
        ana.until(is(LifeState::Alive)).await.map(|()| ana.view().me().unwrap().deaths)
    });
    server.ctl(&format!("match run {code} damage ana 500"));
    NETWORK.block_on(async {
        bo.until(|it| it.view().player("ana").unwrap().state == LifeState::Downed).await.unwrap();
        // Freezing keeps the revive from ending before the server does.
        server.ctl(&format!("match run {code} tick freeze"));
    });
    let bo = NETWORK.spawn(async move { bo.act(Action::Rescue("ana".into())).await });

    let server = replace(server, folder.path(), args);
    assert_eq!((ending(bo), ending(ana)), (Ok(()), Ok(0)));
    assert!(server.ctl("match list").as_str().unwrap().starts_with("1 "));
}

#[test]
fn a_match_stands_still_until_all_are_back_but_not_for_ever() {
    let folder = tempdir().unwrap();
    let args = "flat --set rules.preset=squad";
    let server = Serve::start(folder.path(), args);
    let _players = ["ana", "bo"].map(|name| Player::join(&server, name));
    server.ctl("tick freeze");
    let stopped_at = server.state("tick").as_u64().unwrap();

    // A second restart during the hold waits for them just the same.
    let server = replace(replace(server, folder.path(), args), folder.path(), args);
    let ana = Player::join(&server, "ana");
    let joined =
        ana.client().take_events().into_iter().find(|it| matches!(it.event, Event::Joined { .. }));
    assert_eq!(joined.unwrap().tick.0, stopped_at + 1);
}

#[test]
fn a_request_that_may_have_been_carried_out_is_not_sent_again() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let mut ana = join(&server, folder.path(), "ana", |it| it);
    server.ctl("give ana arrow 5");
    server.ctl("tick freeze");
    let drop_one = || Request::Drop("arrow".into(), 1);
    let dropping = ana.client().request(drop_one());
    let equipping = ana.client().request(Request::Equip("arrow".into()));
    let ana = NETWORK.spawn(async move {
        let dropped = ana.act(drop_one()).await;
        ana.act(Request::Release).await.unwrap();
        (dropped, ana.client().take_outcomes())
    });

    let server = replace(server, folder.path(), "flat");
    let (dropped, outcomes) = ending(ana);
    assert_eq!(dropped, Err(ActionError::Interrupted(Interruption::Moot)));
    assert_eq!(outcomes[0], (dropping, Outcome::Interrupted(Interruption::Moot)));
    assert!(
        matches!(outcomes[1], (number, Outcome::Done | Outcome::Refused(_)) if number == equipping)
    );
    assert_eq!(server.state("players.ana.items.arrow"), 5);
}

#[test]
fn a_bot_comes_back_neither_after_a_reset_nor_to_another_server() {
    let (folder, other) = (tempdir().unwrap(), tempdir().unwrap());
    let server = Serve::start(folder.path(), "flat");
    let play = |mut bot: Bot| NETWORK.spawn(async move { bot.until(|_| false).await.unwrap_err() });
    let ana = play(join(&server, folder.path(), "ana", |it| it));
    server.ctl("reset");
    assert!(ending(ana).text.contains("reset"));

    let ana = play(join(&server, folder.path(), "ana", |it| it));
    let _stranger = replace(server, other.path(), "flat");
    assert_eq!(ending(ana).why, Farewell::Stopping);
}

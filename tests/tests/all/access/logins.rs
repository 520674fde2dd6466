//! Getting into a real server: after its certificate has changed, and in a rush.

use rusqlite::Connection;
use secondwind_protocol::{Farewell, Goodbye};
use secondwind_sim::{Bot, ConnectError, Dialer, Keyring};
use secondwind_tests::wire::NETWORK;
use secondwind_tests::{Player, Serve};
use std::fs;
use std::path::Path;
use tempfile::tempdir;
use tokio::task::JoinSet;

/// Logs `ana` in with the keyring in `home`, and leaves.
fn visit(server: &Serve, home: &Path) -> Result<(), ConnectError> {
    let keyring = Keyring::open(home).unwrap();
    NETWORK.block_on(async {
        let dialer = Dialer::new()?;
        let dialled = dialer.dial_known(server.quic, &keyring).await?;
        Bot::log_in(&dialer, dialled, &keyring, "ana", 0).await?.quit().await;
        Ok(())
    })
}

#[track_caller]
fn refusal(visit: Result<(), ConnectError>) -> Goodbye {
    match visit {
        Err(ConnectError::TurnedAway(goodbye)) => goodbye,
        other => panic!("not turned away: {other:?}"),
    }
}

fn stop(server: Serve) {
    server.ctl("stop");
    server.wait().ok();
}

fn start_with_new_certificate(folder: &Path) -> Serve {
    let made = rcgen::generate_simple_self_signed(["a.test".into()]).unwrap();
    fs::write(folder.join("own.pem"), made.cert.pem()).unwrap();
    fs::write(folder.join("own.key"), made.signing_key.serialize_pem()).unwrap();
    Serve::start(folder, "flat --cert own.pem --key own.key")
}

/// Leaves the accounts as the first release saved them, with no fingerprint.
fn strip_fingerprints(folder: &Path) {
    let save = Connection::open(folder.join("secondwind-data/server.save.sqlite")).unwrap();
    let strip = "UPDATE accounts SET value = json_remove(value, '$.secret_for') \
                 WHERE value LIKE '%secret_for%'";
    assert_eq!(save.execute(strip, []).unwrap(), 1);
}

#[test]
fn a_name_outlasts_two_new_certificates_and_stays_its_owner_s_alone() {
    let [folder, home, stranger] = [(); 3].map(|()| tempdir().unwrap());
    let mut server = Serve::start(folder.path(), "flat");
    let first = server.fingerprint.clone();
    visit(&server, home.path()).unwrap();
    for _ in 0..2 {
        stop(server);
        server = start_with_new_certificate(folder.path());
        assert_ne!(server.fingerprint, first);
        fs::remove_dir_all(home.path().join("servers")).unwrap();
        visit(&server, home.path()).unwrap();

        let refusal = refusal(visit(&server, stranger.path()));
        assert_eq!(refusal.why, Farewell::WrongSecret);
        assert!(refusal.text.ends_with(&format!(", under the fingerprint {first}")), "{refusal}");
        fs::remove_dir_all(stranger.path().join("servers")).unwrap();
    }
}

#[test]
fn an_old_account_is_assumed_to_belong_to_the_certificate_that_is_found_with_it() {
    let [folder, home] = [(); 2].map(|()| tempdir().unwrap());
    let server = Serve::start(folder.path(), "flat");
    visit(&server, home.path()).unwrap();
    stop(server);
    strip_fingerprints(folder.path());
    stop(Serve::start(folder.path(), "flat"));

    fs::remove_dir_all(home.path().join("servers")).unwrap();
    visit(&start_with_new_certificate(folder.path()), home.path()).unwrap();
}

#[test]
fn an_old_account_whose_certificate_has_gone_is_found_by_the_pin_that_was_deleted() {
    let [folder, home] = [(); 2].map(|()| tempdir().unwrap());
    let server = Serve::start(folder.path(), "flat");
    let keyring = Keyring::open(home.path()).unwrap();
    let old_pin = keyring.pin_file(server.quic);
    visit(&server, home.path()).unwrap();
    stop(server);
    strip_fingerprints(folder.path());

    // The port has changed, so the pin follows it.
    let server = start_with_new_certificate(folder.path());
    fs::rename(old_pin, keyring.pin_file(server.quic)).unwrap();
    let Err(ConnectError::Changed { pin, .. }) = visit(&server, home.path()) else {
        panic!("a new certificate was accepted unasked")
    };
    fs::remove_file(pin).unwrap();
    visit(&server, home.path()).unwrap();
}

#[test]
fn a_rush_gets_exactly_the_most_connections_and_the_rest_are_told_why_not() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --max-connections 10");
    let rush = NETWORK.block_on(async {
        let dialer = Dialer::new().unwrap();
        let mut rush = JoinSet::new();
        for _ in 0..60 {
            let (dialer, addr) = (dialer.clone(), server.quic);
            rush.spawn(async move { dialer.dial(addr, None).await });
        }
        rush.join_all().await
    });
    let refusals: Vec<_> = rush.iter().filter_map(|dialled| dialled.as_ref().err()).collect();
    assert_eq!(refusals.len(), 50);
    assert!(refusals.iter().all(|why| why.to_string().contains("full")), "{refusals:?}");
    assert!(server.metric(r#"refused_connections_total{reason="max_connections"}"#) >= 50.0);
}

#[test]
fn loopback_has_no_limits_of_its_own_but_can_be_banned_for_a_time() {
    let folder = tempdir().unwrap();
    let limits =
        ["connections", "handshakes", "names"].map(|of| format!("--max-{of}-per-address 1"));
    let server = Serve::start(folder.path(), &format!("flat {}", limits.join(" ")));
    let [cy, _bo] = ["cy", "bo"].map(|name| Player::join(&server, name));
    server.ctl("ban cy --address --for 1h spam");
    assert!(cy.goodbye().text.ends_with(": spam"));
    let told = Player::knock(&server, "cy2").goodbye().text;
    assert!(told.starts_with("this address is banned from this server for "), "{told}");
}

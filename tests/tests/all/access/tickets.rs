//! Logins by a signed ticket.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256, PKCS_ED25519};
use ring::hmac;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, Ed25519KeyPair};
use secondwind_protocol::Farewell;
use secondwind_sim::Identity;
use secondwind_tests::{Player, Serve, run, wire};
use serde_json::{Value, json};
use std::path::Path;
use std::time::UNIX_EPOCH;
use tempfile::tempdir;

const RSA_1024: &str = "-----BEGIN PUBLIC KEY-----
MIGfMA0GCSqGSIb3DQEBAQUAA4GNADCBiQKBgQDsfDgGuiJmp2PvwZXqDde+jQ+I
kslnkkpOa3FMdu143c/Cfq3NUjrPY6hsGA50lz50NAjfFLerVxsDKoAF9qGhX+/t
0Tyt8eilg6os58NflY7zHisVC79ZaZGoYO/Pz5D5mCcQPoyPL/S3HuAQrKY5ZTSG
S2JTxIV1DfCokJbUzwIDAQAB
-----END PUBLIC KEY-----
";
const RSA_2048: &str = "-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAoUrkAzSP6yQil1CZSAdb
XZXfyAlYrTeqaQ7+ZI4PTwKaSBH1uDnqs7R10v4teGOQO0pu3VnCmZR8oi8k7+Vw
dhl6JmrZ4q6mc/nX4RlAQMPLFNJyswm3gUdEwS5a+tkyUqssd9mgEGE2k88W9nEB
yGcmrySn3pvrP+dKkz2nzFKY5wgrIMFv9aqLL7Ajz7atGFK+oTPH1t6cjwNtDw1E
XK5tHFt5aThPthk10XW1c25KvqnltXaU9qVM+OpbsnX9W0zlGY/BpQsfT/iX6DtY
j8M98c8biIf/QDE/T/50slyNUjcpe7LdTfOdIWQHvB/pzbKfv1kZBpHH1Toq9oST
0wIDAQAB
-----END PUBLIC KEY-----
";
/// Signed by OpenSSL with that key's private half, for `ana` at `eu-1`.
const RSA_TICKET: &str = "\
eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhbmEiLCJhdWQiOiJldS0xIiwiZXhwIjo5OTk5OTk5OTk5OX0.bwO1vRz1f5whbm_\
C_KADUI10Kffuem06HBQniJP5G4fq1rEEU9JrXmn6dTaeOfyQRv9kbJT0tRBL6IFkr9rEK-xFwHA6_cqyMTCGAvhH1Zw8q1g\
T9Eopx_TEEAnDp4MPglJkEW3ofd9e7lx--rJ1G5g2Nx2o2xWTaF5_j3owwkeMPlvLYgZMrW37BTZAFWefgAvFeWnqTDdTYqx\
E0aHjmDPsieKT6I0_UIIFJRmntbamSOjFCyueHaaSfTiPJMgw6Cs8WE9-FUrfqsEvyT6NC4-FYDGj8xD46WwmcwCdraQAbmV\
1z1dOnGHZLYj8NI-KlJrhNQRMDWmUYtt1rGbG-Q";

fn claims(name: &str, audience: &str) -> Value {
    json!({ "sub": name, "aud": audience, "exp": now() + 600 })
}

fn sign(key: &KeyPair, claims: &Value) -> String {
    let (der, random) = (key.serialized_der(), SystemRandom::new());
    if key.algorithm() == &PKCS_ED25519 {
        let key = Ed25519KeyPair::from_pkcs8(der).unwrap();
        jwt("EdDSA", claims, |message| key.sign(message))
    } else {
        let key = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, der, &random).unwrap();
        jwt("ES256", claims, |message| key.sign(&random, message).unwrap())
    }
}

fn jwt<S: AsRef<[u8]>>(algorithm: &str, claims: &Value, sign: impl Fn(&[u8]) -> S) -> String {
    let parts = [&json!({ "alg": algorithm }), claims];
    let message = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{message}.{}", URL_SAFE_NO_PAD.encode(sign(message.as_bytes())))
}

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs()
}

#[test]
fn a_ticket_gives_the_name_the_match_and_the_team() {
    let (folder, key) = (tempdir().unwrap(), KeyPair::generate_for(&PKCS_ED25519).unwrap());
    let as_windows_saves_it = format!("\u{feff}{}", key.public_key_pem().replace('\n', "\r\n"));
    std::fs::write(folder.path().join("key.pem"), as_windows_saves_it).unwrap();
    let server = Serve::start(folder.path(), "arena --matches 2 --ticket-key key.pem");
    let ticket = |name| {
        let mut claims = claims(name, &server.fingerprint);
        (claims["match"], claims["team"]) = (json!("final"), json!("blue"));
        sign(&key, &claims)
    };
    let ana = Player::join_with(&server, "whoever", |it| it.with_ticket(&ticket("ana")));
    let _bo =
        Player::join_with(&server, "bo", |it| it.with_ticket(&ticket("bo")).in_private_match());
    assert_eq!(ana.match_code(), "final");
    ana.sees("players.ana.team", "blue");
    ana.sees("players.bo.team", "blue");

    let plain = sign(&key, &claims("cy", &server.fingerprint));
    let gatecrasher =
        Player::knock_with(&server, "cy", |it| it.with_ticket(&plain).in_match("final"));
    assert_eq!(gatecrasher.goodbye().why, Farewell::NoSuchMatch);
    assert_ne!(Player::join_with(&server, "cy", |it| it.with_ticket(&plain)).match_code(), "final");
    server.ctl("ban ana");
    let banned = Player::knock_with(&server, "other", |it| it.with_ticket(&ticket("ana")));
    assert!(banned.goodbye().text.contains("ana is banned"));
}

#[test]
fn a_bad_ticket_is_refused_with_its_fault() {
    let folder = tempdir().unwrap();
    let [key, other] = [(); 2].map(|()| KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).unwrap());
    std::fs::write(folder.path().join("key.pem"), key.public_key_pem()).unwrap();
    let server = Serve::start(folder.path(), "flat --ticket-key key.pem --ticket-audience eu-1");
    let good = claims("ana", "eu-1");
    let with = |claim: &str, value: Value| {
        let mut claims = good.clone();
        claims[claim] = value;
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        sign(&key, &claims)
    };
    // The public key is no secret, so it must not do as the secret of another algorithm.
    let as_secret = hmac::Key::new(hmac::HMAC_SHA256, key.public_key_pem().as_bytes());
    for (ticket, why) in [
        (sign(&other, &good), "not signed with this server's key"),
        (
            jwt("HS256", &good, |message| hmac::sign(&as_secret, message)),
            "not signed with this server's key",
        ),
        ("nonsense".into(), "not a signed JWT"),
        (with("exp", json!(now() - 5)), "expired"),
        (with("exp", json!(now() * 1000)), "milliseconds"),
        (with("sub", json!("")), "`sub` is bad"),
        (with("exp", Value::Null), "`exp`"),
        (with("nbf", json!(now() + 500)), "not valid yet"),
        (with("aud", json!("eu-2")), "for another server; this one's `aud` is eu-1"),
        (with("aud", Value::Null), "no `aud`"),
        (with("team", json!("a b")), "`team` is bad"),
    ] {
        let goodbye = Player::knock_with(&server, "ana", |it| it.with_ticket(&ticket)).goodbye();
        assert!(
            goodbye.why == Farewell::BadTicket && goodbye.text.contains(why),
            "{why}: {goodbye}"
        );
    }
    assert!(
        wire::goodbye(wire::say(&server, wire::hello(secondwind_protocol::VERSION, "ana")))
            .text
            .contains("needs a ticket")
    );
    Player::join_with(&server, "ana", |it| it.with_ticket(&sign(&key, &good)));

    std::fs::write(folder.path().join("private.pem"), key.serialize_pem()).unwrap();
    let line = "serve flat --data other --ticket-key private.pem";
    run(folder.path(), line).failed(2, &["private.pem", "give the public one"]);
}

/// A server that takes the tickets of `key`.
fn serve_for(folder: &Path, key: &KeyPair) -> Serve {
    std::fs::write(folder.join("key.pem"), key.public_key_pem()).unwrap();
    Serve::start(folder, "flat --ticket-key key.pem")
}

/// Says hello with a ticket for `subject`, and a secret that is all this one byte.
fn knock(server: &Serve, key: &KeyPair, subject: &str, secret: u8) -> Player {
    let ticket = sign(key, &claims(subject, &server.fingerprint));
    Player::knock_with(server, "", |_| Identity::new("", [secret; 32]).with_ticket(&ticket))
}

/// The name under which that login plays.
fn name_for(server: &Serve, key: &KeyPair, subject: &str, secret: u8) -> String {
    let player = knock(server, key, subject, secret);
    secondwind_tests::until("it plays", || player.client().is_playing());
    player.client().view().me().unwrap().name.to_string()
}

#[test]
fn every_key_in_the_file_counts_and_none_may_be_weak() {
    let folder = tempdir().unwrap();
    let keys = [&PKCS_ED25519, &PKCS_ECDSA_P256_SHA256, &PKCS_ED25519];
    let keys = keys.map(|kind| KeyPair::generate_for(kind).unwrap());
    let pem = keys.each_ref().map(KeyPair::public_key_pem).join("# the next key\n");
    std::fs::write(folder.path().join("keys.pem"), format!("{RSA_2048}{pem}")).unwrap();
    let server = Serve::start(folder.path(), "flat --ticket-key keys.pem --ticket-audience eu-1");
    Player::join_with(&server, "ana", |it| it.with_ticket(RSA_TICKET));
    let forged = RSA_TICKET.replace("eyJzdWIiOiJhbmEi", "eyJzdWIiOiJldmUi");
    let forger = Player::knock_with(&server, "eve", |it| it.with_ticket(&forged));
    assert!(forger.goodbye().text.contains("not signed with this server's key"));
    for key in &keys {
        let mut long = claims("ana", "eu-1");
        long["groups"] = json!(vec!["a-group-with-a-long-name"; 400]);
        Player::join_with(&server, "ana", |it| it.with_ticket(&sign(key, &long)));
    }

    std::fs::write(folder.path().join("weak.pem"), format!("{pem}{RSA_1024}")).unwrap();
    let line = "serve flat --data other --ticket-key weak.pem";
    run(folder.path(), line).failed(2, &["weak.pem", "key 4", "1024 bits"]);
}

#[test]
fn any_subject_gets_a_name_of_its_own_and_keeps_it() {
    let (folder, key) = (tempdir().unwrap(), KeyPair::generate_for(&PKCS_ED25519).unwrap());
    let server = serve_for(folder.path(), &key);
    let uuid = "550e8400-e29b-41d4-a716-446655440000";
    let subjects = ["ana", "Ana", "auth0|123", "auth0:123", uuid, "日本", "Server", "none"];
    let names = subjects.map(|subject| name_for(&server, &key, subject, 1));
    assert_eq!(names[0], "ana");
    assert!(names[2].starts_with("auth0-"), "{names:?}");
    assert_eq!(std::collections::BTreeSet::from_iter(&names).len(), names.len());
    server.ctl("stop");
    server.wait().ok();

    let server = serve_for(folder.path(), &key);
    assert_eq!(subjects.map(|subject| name_for(&server, &key, subject, 2)), names);
    server.ctl(&format!("account delete {}", names[2]));
    assert_ne!(name_for(&server, &key, &names[2], 1), names[2]);
    assert_eq!(name_for(&server, &key, "auth0|123", 1), names[2]);
    server.ctl("stop");
    server.wait().ok();

    let server = Serve::start(folder.path(), "flat");
    let without_ticket = Player::knock_with(&server, "", |_| Identity::new("ana", [1; 32]));
    assert_eq!(without_ticket.goodbye().why, Farewell::WrongSecret);
    server.ctl("account reset ana");
    Player::join(&server, "ana");
}

#[test]
fn an_older_account_opens_to_a_ticket_only_with_its_secret_or_an_operators_word() {
    let (folder, key) = (tempdir().unwrap(), KeyPair::generate_for(&PKCS_ED25519).unwrap());
    let server = Serve::start(folder.path(), "flat");
    for name in ["boss", "bo", "cy", "di", "eve"] {
        Player::join_with(&server, name, |_| Identity::new(name, [7; 32]));
    }
    for line in ["op boss", "ban eve", "stop"] {
        server.ctl(line);
    }
    server.wait().ok();

    let server = serve_for(folder.path(), &key);
    let name_for = |subject, secret| name_for(&server, &key, subject, secret);
    let stranger = name_for("boss", 1);
    assert_ne!(stranger, "boss");
    server.logged(&["WARN", "account link boss boss"]);
    assert_eq!(knock(&server, &key, "eve", 1).goodbye().why, Farewell::Kicked);
    assert_eq!([name_for("bo", 7), name_for("bo", 1)], ["bo", "bo"]);
    server.ctl("account link boss auth0|1");
    assert_eq!(name_for("auth0|1", 1), "boss");

    assert_ne!(name_for("cy", 1), "cy");
    assert_eq!(server.ctl("account link-all"), "linked 3 accounts");
    assert_eq!([name_for("cy", 1), name_for("di", 1)], ["cy", "di"]);
    assert_eq!(name_for("boss", 7), stranger);
}

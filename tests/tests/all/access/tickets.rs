//! Logins by a signed ticket.

use jsonwebtoken::{Algorithm, EncodingKey, Header, encode, get_current_timestamp};
use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256, PKCS_ED25519};
use secondwind_protocol::Farewell;
use secondwind_tests::{Player, Serve, run, wire};
use serde_json::{Value, json};
use tempfile::tempdir;

fn claims(name: &str, audience: &str) -> Value {
    json!({ "sub": name, "aud": audience, "exp": get_current_timestamp() + 600 })
}

fn sign(key: &KeyPair, claims: &Value) -> String {
    let pem = key.serialize_pem();
    let (algorithm, key) = match key.algorithm() == &PKCS_ED25519 {
        true => (Algorithm::EdDSA, EncodingKey::from_ed_pem(pem.as_bytes())),
        false => (Algorithm::ES256, EncodingKey::from_ec_pem(pem.as_bytes())),
    };
    encode(&Header::new(algorithm), claims, &key.unwrap()).unwrap()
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
    let as_secret = EncodingKey::from_secret(key.public_key_pem().as_bytes()).unwrap();
    for (ticket, why) in [
        (sign(&other, &good), "not signed with this server's key"),
        (
            encode(&Header::default(), &good, &as_secret).unwrap(),
            "not signed with this server's key",
        ),
        ("nonsense".into(), "not a signed JWT"),
        (with("exp", json!(get_current_timestamp() - 5)), "expired"),
        (with("exp", Value::Null), "`exp`"),
        (with("nbf", json!(get_current_timestamp() + 500)), "not valid yet"),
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

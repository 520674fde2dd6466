//! `serve --matches`: placing players, one set of accounts, saves, and matches that go wrong.

use rustix::process::Signal;
use secondwind::{Admin, Replay, Server, ServerOptions, WorldSource};
use secondwind_protocol::Farewell;
use secondwind_sim::Identity;
use secondwind_tests::wire::{self, NETWORK};
use secondwind_tests::{Player, Serve, finish, http_agent, program, run, until};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, mpsc};
use tempfile::tempdir;

/// Rounds for two.
const DUOS: &str = "flat --set rules.preset=squad --set rules.admission.places=2";

fn listing(server: &Serve) -> Value {
    serde_json::from_str(&server.get("/api/matches").1).unwrap()
}

fn ids(listing: &Value) -> Vec<String> {
    let matches = listing["matches"].as_array().unwrap();
    matches.iter().map(|it| it["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn players_fill_one_match_after_another_and_come_back_to_their_own() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), &format!("{DUOS} --matches 2"));
    // They all knock at once, so no match has yet said how many places it has left.
    let players = ["ana", "bo", "cy", "di"].map(|name| Player::knock(&server, name));
    until("all are in", || players.iter().all(|player| player.client().is_playing()));
    let codes = players.each_ref().map(Player::match_code);
    assert!(codes[0] != codes[1] || codes[0] != codes[2]);
    assert_eq!(codes.iter().filter(|&code| *code == codes[0]).count(), 2);

    let goodbye = Player::knock(&server, "ed").goodbye();
    assert_eq!((goodbye.why, &*goodbye.text), (Farewell::Full, "the server has its 2 matches"));
    let again = Player::join(&server, "di");
    assert_eq!(
        (again.match_code(), players[3].goodbye().why),
        (codes[3].clone(), Farewell::Replaced)
    );
    again.sees("players.di.state", "alive");
    assert_eq!(server.metric("matches{world=\"flat\"}"), 2.0);
    assert!(!server.get("/metrics").1.contains(&codes[0]));
}

#[test]
fn a_private_match_is_joined_only_by_its_code_and_closes_when_empty() {
    let folder = tempdir().unwrap();
    let flags = "flat --matches 3 --worlds arena --close-when-empty 0 --play 127.0.0.1:0";
    let server = Serve::start(folder.path(), flags);
    let ana = Player::join_with(&server, "ana", |it| it.in_world("arena").in_private_match());
    let code = ana.match_code();
    let bo = Player::join_with(&server, "bo", |it| it.in_match(&code.to_uppercase()));
    assert_eq!(bo.client().view().briefing().world, "arena");
    ana.sees("players.bo.team", "blue");
    let _plain_hello = wire::say(&server, wire::hello(secondwind_protocol::VERSION, "cy"));
    until("cy has a match", || ids(&listing(&server)).len() == 2);

    let page = http_agent().get(format!("http://{}/matches", server.play.unwrap())).call();
    let public: Value = page.unwrap().body_mut().read_json().unwrap();
    assert_eq!((ids(&public).len(), &public["worlds"]), (1, &json!(["flat", "arena"])));
    assert!(!public.to_string().contains(&code));
    let goodbye = Player::knock_with(&server, "di", |it| it.in_world("/etc")).goodbye();
    assert_eq!(goodbye.text, "there is no world `/etc`; there are flat, arena");

    ana.client().quit();
    bo.client().quit();
    until("it closes", || !ids(&listing(&server)).contains(&code));
    assert_eq!(
        Player::knock_with(&server, "bo", |it| it.in_match(&code)).goodbye().why,
        Farewell::NoSuchMatch
    );
}

#[test]
fn commands_events_logs_and_recordings_belong_to_a_match() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --matches 2 --record takes");
    let ctl = |line: &str| run(folder.path(), &format!("ctl {line}"));
    assert_eq!(ctl("match create flat --id one").ok().trim(), "one");
    ctl("match create flat --id ONE").failed(1, &["there is a match `ONE` already"]);
    ctl("match create nowhere").failed(1, &["no such world"]);
    let authorization = format!("Bearer {}", server.token());
    let url = format!("http://{}/api/matches", server.http);
    let request = http_agent().post(&url).header("Authorization", &authorization);
    assert_eq!(request.send_json(json!({ "world": "arena", "id": "two" })).unwrap().status(), 201);
    ctl("match create flat").failed(1, &["has its 2 matches"]);

    let ana = Player::join_with(&server, "ana", |it| it.in_match("one"));
    let swarm = format!("swarm {} --bots 2 --seconds 0 --prefix bot --match two", server.quic);
    finish(program("secondwind-sim").env("SECONDWIND_HOME", folder.path()).args(swarm.split(' ')))
        .ok();
    ctl("damage ana 500").failed(1, &["name one"]);
    ctl("--match two damage ana 500").failed(1, &["ana"]);
    ctl("--match three list").failed(1, &["no match `three`"]);
    ctl("--match one damage ana 500").ok();
    assert_eq!(ctl("match run one state players.ana.state").ok().trim(), "downed");
    assert_eq!(server.get("/api/state?match=two&path=players.bot2.team").0, 200);
    assert!(server.get("/api/scene?match=two").1.contains("\"world\":\"arena\""));
    assert!(ctl("list").ok().contains("ana (match one)"));
    let mut events = server.admin().events(0).unwrap().map(|event| event.unwrap().1);
    assert_eq!(events.find(|record| record.event == "downed").unwrap().fields["match"], "one");
    server.logged(&["downed", "match{id=\"one\"}"]);

    let close =
        || http_agent().delete(format!("{url}/one")).header("Authorization", &authorization);
    assert_eq!([close().call().unwrap().status(), close().call().unwrap().status()], [204, 404]);
    assert_eq!(ana.goodbye().why, Farewell::MatchClosed);
    ctl("stop").ok();
    let takes =
        std::fs::read_dir(folder.path().join("takes")).unwrap().map(|file| file.unwrap().path());
    let texts: Vec<String> = takes.map(|file| secondwind_tests::recorded_lines(&file)).collect();
    let text = texts.iter().find(|text| text.contains("\"match\":\"one\"")).unwrap();
    assert!(Replay::open(text.as_bytes()).is_ok() && texts.len() == 2);
    std::fs::write(folder.path().join("one.jsonl"), text).unwrap();
    assert!(run(folder.path(), "replay one.jsonl").ok().contains("verified"));
}

#[test]
fn accounts_operators_bans_and_mutes_hold_in_every_match() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --matches 3");
    let private = |name| Player::join_with(&server, name, Identity::in_private_match);
    let (ana, bo) = (private("ana"), private("bo"));
    let impostor = Player::on(
        wire::dial(&server, &server.fingerprint).unwrap(),
        &Identity::new("ana", [9; 32]),
    );
    assert_eq!(impostor.goodbye().why, Farewell::WrongSecret);

    assert!(ana.act("say /mute bo").is_err());
    server.ctl("op ana");
    ana.act("say /mute bo").unwrap();
    bo.is_told("you are muted");
    assert!(bo.act("say hello").is_err());
    ana.act("say /match list").unwrap();
    ana.is_told("2 of 3 matches");
    ana.act(&format!("say /match run {} state players.bo.state", bo.match_code())).unwrap();
    ana.is_told("alive");
    ana.act("say /ban bo").unwrap();
    assert_eq!(bo.goodbye().why, Farewell::Kicked);
    assert!(Player::knock(&server, "bo").goodbye().text.contains("banned"));
}

#[test]
fn matches_come_back_after_a_kill_beside_the_game_from_before_them() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let _ana = Player::join(&server, "ana");
    ["give ana arrow 7", "ban cy", "stop"].iter().for_each(|line| _ = server.ctl(line));
    server.wait().ok();

    let server = Serve::start(folder.path(), "flat --matches 3");
    let ana = Player::join(&server, "ana");
    assert_eq!(ana.match_code(), "main");
    ana.sees("players.ana.items.arrow", 7);
    assert!(Player::knock(&server, "cy").goodbye().text.contains("banned"));
    server.ctl("match create arena --id gone");
    server.ctl("match create outpost --id raid --private");
    let _bo = Player::join_with(&server, "bo", |it| it.in_match("raid"));
    let commands = [
        "match run raid give bo arrow 3",
        "match run main give ana arrow",
        "match close gone",
        "save",
    ];
    commands.iter().for_each(|line| _ = server.ctl(line));
    drop(server);

    let server = Serve::start(folder.path(), "flat --matches 3");
    assert_eq!(ids(&listing(&server)), ["main", "raid"]);
    until("both have started", || !listing(&server).to_string().contains("starting"));
    let bo = Player::join(&server, "bo");
    assert_eq!(bo.match_code(), "raid");
    bo.sees("players.bo.items.arrow", 3);
    server.ctl("stop");
    server.wait().ok();
    let db = rusqlite::Connection::open(folder.path().join("secondwind-data/server.save.sqlite"))
        .unwrap();
    let count = "SELECT count(*) FROM games WHERE number = 2";
    assert_eq!(
        db.query_row(count, [], |row| row.get::<_, u32>(0)),
        Ok(0),
        "the closed match's rows"
    );
    drop(db);

    let server = Serve::start(folder.path(), "flat");
    assert_eq!(server.state("players.ana.items.arrow"), 8);
    run(folder.path(), "ctl match list").failed(1, &["--matches"]);
    assert_eq!(
        Player::knock_with(&server, "bo", |it| it.in_match("raid")).goodbye().why,
        Farewell::NoSuchMatch
    );
}

#[test]
fn a_drain_waits_for_an_allocated_match_and_a_restart_brings_a_player_back_to_their_world() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --matches 3 --close-when-empty 1");
    server.ctl("match create flat --id booked --private");
    server.ctl("match drain");
    let ana = Player::join_with(&server, "ana", |it| it.in_match("booked"));
    drop(ana);
    server.wait().ok();

    let server = Serve::start(folder.path(), "flat --matches 3");
    until("it has started", || !listing(&server).to_string().contains("starting"));
    assert_eq!(Player::join(&server, "ana").match_code(), "booked");
}

#[test]
fn a_match_that_is_frozen_slow_stuck_or_panics_leaves_the_others_playing() {
    let folder = tempdir().unwrap();
    let mut options = ServerOptions::new(WorldSource::new("flat"), folder.path().into());
    options.bind = "127.0.0.1:0".parse().unwrap();
    options.admin = options.bind;
    options.matches = 5.try_into().ok();
    let server = Server::start(options).unwrap();
    let admin = Admin::open(folder.path()).unwrap();
    let [well, frozen, slow, stuck, broken] =
        ["well", "frozen", "slow", "stuck", "broken"].map(|name| {
            admin.command(&format!("match create flat --id {name}")).unwrap();
            let wire = wire::dial_at(server.quic_addr(), &server.fingerprint()).unwrap();
            let player = Player::on(wire, &Identity::new(name, [7; 32]).in_match(name));
            until("it can play", || player.client().is_playing());
            player
        });
    // A look runs on the match's worker, so it can stand in for a tick that does not return.
    let hold = |code: &str| {
        let (release, held) = mpsc::channel::<()>();
        let control = server.control().in_match(code);
        NETWORK.spawn(async move { control.look(move |_| held.recv()).await });
        release
    };
    let (_held, release) = (hold("stuck"), hold("slow"));
    admin.in_match("frozen").command("tick freeze").unwrap();
    frozen.is_told("an operator has frozen this match");
    let panicked = NETWORK
        .block_on(server.control().in_match("broken").look(|_| -> () { panic!("on purpose") }));
    assert!(panicked.is_err());
    assert!(broken.goodbye().text.contains("has failed"));

    let list = || admin.command("match list").unwrap().result.to_string();
    until("it is seen to be slow", || list().contains("slow (flat, slow"));
    let before = well.client().view().now();
    until("the others tick on", || well.client().view().now().0 > before.0 + 10);
    drop(release);
    slow.is_told("running slowly");
    assert!(stuck.goodbye().text.contains("stopped responding"));
    assert!(list().contains("3 of 5 matches"), "{}", list());
    server.stop().unwrap();
}

/// The chat in a match's stream of events, up to a line that is sent to end it.
fn events_of(server: &Serve, code: &str) -> Vec<String> {
    server.ctl(&format!("match run {code} say over"));
    server.ctl(&format!("match run {code} tick step 1"));
    let request = http_agent().get(format!("http://{}/api/events?match={code}", server.http));
    let request = request.header("Authorization", format!("Bearer {}", server.token()));
    let body = request.header("Last-Event-ID", "0").call().unwrap().into_body().into_reader();
    let lines = BufReader::new(body).lines().map(Result::unwrap);
    let events =
        lines.filter_map(|it| serde_json::from_str::<Value>(it.strip_prefix("data: ")?).ok());
    let texts = events.map(|event| event["text"].as_str().unwrap().to_owned());
    texts.take_while(|text| text != "over").collect()
}

#[test]
fn a_quiet_match_keeps_its_events_and_a_new_game_has_none_of_the_last_ones() {
    let folder = tempdir().unwrap();
    let chatter = "game.every(0.05, function() game.say('noise') end)";
    std::fs::create_dir(folder.path().join("loud")).unwrap();
    std::fs::write(folder.path().join("loud/chatter.lua"), chatter).unwrap();
    std::fs::write(
        folder.path().join("loud/world.toml"),
        "name = 'loud'\nborder = 32\nspawn = [0, 64, 0]\nterrain = { kind = 'flat', height = 64 }\nscripts = ['chatter.lua']",
    )
    .unwrap();
    let mut command = Serve::command(folder.path(), "flat --matches 2 --frozen");
    let server = Serve::spawn(command.env("RUST_LOG", "warn"));
    let begin = |text: &str| {
        server.ctl(&format!("match run quiet say {text}"));
        server.ctl("match run quiet tick step 1");
    };
    for line in ["match create flat --id quiet", "match create loud --id loud"] {
        server.ctl(line);
    }
    begin("first");
    assert!(server.admin().command("match run loud tick step 17000").unwrap().last_event > 17_000);
    assert_eq!(events_of(&server, "quiet"), ["first"]);

    server.ctl("match run quiet reset");
    begin("second");
    assert_eq!(events_of(&server, "quiet"), ["second"]);
    for line in ["match close quiet", "match create flat --id quiet"] {
        server.ctl(line);
    }
    begin("third");
    assert_eq!(events_of(&server, "quiet"), ["third"]);
}

#[test]
fn a_server_whose_only_match_panics_stops_and_says_so() {
    let folder = tempdir().unwrap();
    let mut options = ServerOptions::new(WorldSource::new("flat"), folder.path().into());
    options.bind = "127.0.0.1:0".parse().unwrap();
    options.admin = options.bind;
    let server = Server::start(options).unwrap();
    assert!(NETWORK.block_on(server.control().look(|_| -> () { panic!("on purpose") })).is_err());
    let failure = server.wait().unwrap_err();
    assert!(failure.may_pass() && failure.to_string().contains("panicked"), "{failure}");
}

/// The values of the list `matches`, and the other calls that were made.
type Sidecar = (BTreeSet<String>, Vec<String>);

/// Stands in for the Agones sidecar, and gives its port. With no capacity, it has no such list.
fn sidecar(capacity: Option<usize>) -> (u16, Arc<Mutex<Sidecar>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let state = Arc::new(Mutex::new((BTreeSet::new(), Vec::new())));
    let shared = state.clone();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let head = (&mut stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty());
            let head: Vec<String> = head.collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
            let body = (&mut stream).take(length.map_or(0, |length| length.parse().unwrap()));
            let body: Value = serde_json::from_reader(body).unwrap_or_default();
            let (values, calls) = &mut *shared.lock().unwrap();
            let value = || body["value"].as_str().unwrap().to_owned();
            match head[0].trim_end_matches(" HTTP/1.1") {
                "POST /v1beta1/lists/matches:addValue" => assert!(values.insert(value())),
                "POST /v1beta1/lists/matches:removeValue" => assert!(values.remove(&value())),
                "GET /v1beta1/lists/matches" | "POST /health" | "PUT /metadata/annotation" => {}
                call => calls.push(call.to_owned()),
            }
            let status = if capacity.is_none() && head[0].contains("lists") { 500 } else { 200 };
            let list = json!({ "capacity": capacity.map(|it| it.to_string()), "values": values });
            write!(stream.get_mut(), "HTTP/1.1 {status} -\r\nconnection: close\r\n\r\n{list}")
                .unwrap();
        }
    });
    (port, state)
}

#[test]
fn under_agones_the_list_follows_the_matches_and_sigterm_lets_them_end() {
    let (folder, (port, agones)) = (tempdir().unwrap(), sidecar(Some(5)));
    let flags = format!("{DUOS} --set rules.round.restart_seconds=0.5 --matches 3 --agones {port}");
    let server = Serve::start(folder.path(), &flags);
    let listed = || agones.lock().unwrap().0.clone();
    let values =
        || Vec::from_iter(listed().into_iter().filter(|it| !it.starts_with("unavailable")));
    let available = || 5 - listed().len();
    let calls = || agones.lock().unwrap().1.join(", ");
    until("it is ready", || calls() == "POST /ready");
    assert_eq!(available(), 3);

    agones.lock().unwrap().0.insert("not a code".to_owned());
    until("it is handed back", || values().is_empty() && calls() == "POST /ready, POST /ready");

    let uuid = "550e8400-e29b-41d4-a716-446655440000";
    agones.lock().unwrap().0.insert(uuid.to_owned());
    until("the allocation has a match", || ids(&listing(&server)) == [uuid] && values() == [uuid]);
    until("it is allocated", || calls().ends_with("allocate"));
    assert_eq!(Player::join_with(&server, "cy", |it| it.in_match(uuid)).match_code(), uuid);
    server.ctl(&format!("match close {uuid}"));
    until("it is handed back", || {
        values().is_empty() && calls().ends_with("allocate, POST /ready")
    });
    let ana = Player::join(&server, "ana");
    let code = ana.match_code();
    until("the match is listed", || values() == [code.clone()] && calls().ends_with("allocate"));

    server.signal(Signal::TERM);
    ana.is_told("the server is stopping");
    until("it has no room", || available() == 0);
    assert_eq!(values(), [&*code]);
    assert_eq!(Player::knock(&server, "bo").goodbye().why, Farewell::Stopping);
    run(folder.path(), "ctl match create flat").failed(1, &["stopping"]);
    assert_eq!(Player::join(&server, "ana").match_code(), code);
    let ana = Player::join(&server, "ana");
    ana.is_told("the server is stopping");
    server.ctl(&format!("match run {code} mission abandon"));
    assert_eq!(ana.goodbye().why, Farewell::Stopping);
    server.wait().ok();
    assert!(calls().ends_with("allocate, POST /shutdown"), "{}", calls());
}

#[test]
fn a_fleet_that_declares_no_list_still_gets_a_server_that_is_ready() {
    let (folder, (port, agones)) = (tempdir().unwrap(), sidecar(None));
    let server = Serve::start(folder.path(), &format!("flat --matches 3 --agones {port}"));
    until("it is ready", || agones.lock().unwrap().1 == ["POST /ready"]);
    server.signal(Signal::TERM);
    assert!(server.wait().stderr.contains("does the fleet declare it"));
}

//! Names, bans and mutes, on a server that is given made-up addresses and times.

use secondwind::{Command, ConnId, Settings};
use secondwind_protocol::codec::{self, Frames};
use secondwind_protocol::limits::SERVER_FRAME_BYTES;
use secondwind_protocol::{Farewell, Goodbye, Hello, Message, Packet, Request, VERSION};
use secondwind_tests::wire::request_frame;
use secondwind_tests::{Pure, Stepped};
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

const HOME: &str = "192.0.2.1";
const ELSEWHERE: &str = "198.51.100.1";
const HOUR: u64 = 60 * 60;

/// A server, and what it has told each connection.
struct Rig {
    server: Pure,
    goodbyes: BTreeMap<ConnId, Goodbye>,
    notices: BTreeMap<ConnId, Vec<String>>,
    chat: Vec<String>,
}

impl Rig {
    fn new() -> Self {
        Self::with(Pure::flat(&[]))
    }

    fn with(settings: Settings) -> Self {
        let (goodbyes, notices, chat) = Default::default();
        Self { server: Pure::new(settings), goodbyes, notices, chat }
    }

    /// Starts again from what has been saved so far, as after a kill.
    fn crash(mut self) -> Self {
        self.server.crash();
        let (goodbyes, notices, chat) = Default::default();
        Self { server: self.server, goodbyes, notices, chat }
    }

    fn set_time(&mut self, seconds: u64) {
        self.server.set_wall_time(UNIX_EPOCH + Duration::from_secs(seconds));
    }

    fn step(&mut self) -> Stepped {
        let mut step = self.server.step();
        for stamped in &step.events {
            if let secondwind_protocol::Event::Chat { text, .. } = &stamped.event {
                self.chat.push(text.clone());
            }
        }
        for (conn, packet) in step.packets.drain(..) {
            let mut frames = Frames::new(SERVER_FRAME_BYTES);
            match packet {
                Packet::Control(bytes) => frames.push(&bytes),
                Packet::Close(goodbye) => {
                    self.goodbyes.insert(conn, goodbye);
                }
                _ => {}
            }
            while let Some(frame) = frames.pop().unwrap() {
                if let Some(Message::Notice(text)) = codec::decode(&frame).unwrap() {
                    self.notices.entry(conn).or_default().push(text);
                }
            }
        }
        step
    }

    fn log_in_with(&mut self, secret: u8, name: &str, from: &str) -> Result<ConnId, Goodbye> {
        let conn = self.server.connect(from.parse().ok());
        let hello = Hello { version: VERSION, name: name.into(), secret: [secret; 32] };
        self.server.receive(conn, Packet::Control(hello.frame_with(&Default::default()).into()));
        self.step();
        self.goodbyes.remove(&conn).map_or(Ok(conn), Err)
    }

    fn log_in(&mut self, name: &str, from: &str) -> Result<ConnId, Goodbye> {
        self.log_in_with(1, name, from)
    }

    fn command(&mut self, line: &str) -> Result<Value, String> {
        Command::parse(line).map_err(|why| why.to_string())?;
        self.server.submit(line);
        self.step().replies.pop().unwrap().1
    }

    fn say(&mut self, conn: ConnId, text: &str) {
        let request = request_frame(Request::Say(text.into()));
        self.server.receive(conn, Packet::Control(request.into()));
        self.step();
    }

    fn last_notice(&self, conn: ConnId) -> &str {
        self.notices[&conn].last().unwrap()
    }

    fn has(&self, name: &str, item: &str) -> bool {
        self.server.lookup(&format!("players.{name}")).unwrap().to_string().contains(item)
    }
}

fn kicked(text: &str) -> Goodbye {
    Goodbye::new(Farewell::Kicked, text)
}

#[test]
fn a_new_name_may_not_differ_from_another_only_by_case() {
    let mut rig = Rig::new();
    rig.log_in("ilse", HOME).unwrap();
    let refusal = rig.log_in("Ilse", HOME).unwrap_err();
    assert_eq!(refusal.why, Farewell::BadName);
    assert!(refusal.text.contains("ilse is taken"), "{refusal}");
    assert!(rig.command("ban Ilse").unwrap_err().contains("spelt `ilse`"));

    rig.command("account delete ilse").unwrap();
    rig.log_in("ILSE", HOME).unwrap();
}

#[test]
fn an_address_claims_only_so_many_names_a_day() {
    let mut settings = Pure::flat(&[]);
    settings.max_names_per_address = 2;
    let mut rig = Rig::with(settings);
    rig.log_in("a", "2001:db8::1").unwrap();
    rig.log_in("A", "2001:db8::1").unwrap_err();
    rig.log_in("b", "2001:db8::2").unwrap();
    let refusal = rig.log_in("c", "2001:db8::3").unwrap_err();
    assert_eq!(refusal.why, Farewell::Full);
    assert!(refusal.text.contains("2001:db8::/64"), "{refusal}");

    rig.log_in("a", "2001:db8::3").unwrap();
    rig.log_in("d", "2001:db8:0:1::1").unwrap();
    for name in ["e", "f", "g"] {
        rig.log_in(name, "127.0.0.1").unwrap();
    }
    rig.set_time(24 * HOUR);
    rig.log_in("c", "2001:db8::3").unwrap();
}

#[test]
fn a_reset_account_goes_to_the_next_login_with_its_items_but_not_its_rank() {
    let mut rig = Rig::new();
    let old = rig.log_in("ana", HOME).unwrap();
    for line in ["op ana", "give ana bandage", "account reset ana"] {
        rig.command(line).unwrap();
    }
    assert!(rig.goodbyes[&old].text.contains("reset"));
    assert!(rig.command("op ana").unwrap_err().contains("since the reset"));
    assert!(rig.command("account reset bo").unwrap_err().contains("nobody called"));

    let mut rig = rig.crash();
    rig.log_in_with(2, "ana", HOME).unwrap();
    assert!(rig.has("ana", "bandage"));
    assert_eq!(rig.command("deop ana").unwrap_err(), "ana is no operator");
    assert_eq!(rig.crash().log_in("ana", HOME).unwrap_err().why, Farewell::WrongSecret);
}

#[test]
fn whoever_takes_a_deleted_name_inherits_nothing() {
    for (frozen, crash) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut rig = Rig::new();
        let old = rig.log_in("ana", HOME).unwrap();
        for line in ["op ana", "allowlist add ana", "mute ana", "give ana bandage"] {
            rig.command(line).unwrap();
        }
        rig.server.set_frozen(frozen);
        assert_eq!(rig.command("account delete ana").unwrap(), "deleted; the name ana is free");
        assert!(rig.goodbyes[&old].text.contains("deleted"));
        if crash {
            rig = rig.crash();
        }

        rig.log_in_with(2, "ana", ELSEWHERE).unwrap();
        rig.server.set_frozen(false);
        rig.step();
        assert!(!rig.has("ana", "bandage"), "frozen {frozen}, crash {crash}");
        for line in ["deop ana", "allowlist remove ana", "unmute ana"] {
            rig.command(line).unwrap_err();
        }
    }
}

#[test]
fn a_ban_tells_its_reason_outlasts_a_restart_and_ends_on_time() {
    let mut rig = Rig::new();
    let cy = rig.log_in("cy", HOME).unwrap();
    rig.command("ban cy --for 2h lava in the spawn").unwrap();
    let told =
        |left| kicked(&format!("cy is banned from this server for {left}: lava in the spawn"));
    assert_eq!(rig.goodbyes[&cy], told("2h"));

    let mut rig = rig.crash();
    rig.set_time(HOUR / 2);
    assert_eq!(rig.log_in("cy", ELSEWHERE), Err(told("1h 30m")));
    let listed = "1 banned, 0 muted\ncy is banned for 1h 30m: lava in the spawn";
    assert_eq!(rig.command("bans").unwrap(), listed);
    rig.log_in("cy2", HOME).unwrap();

    rig.set_time(2 * HOUR);
    let cy = rig.log_in("cy", HOME).unwrap();
    assert_eq!(rig.command("bans").unwrap(), "0 banned, 0 muted");
    rig.command("kick cy last warning").unwrap();
    assert_eq!(rig.goodbyes[&cy], kicked("kicked by an operator: last warning"));
}

#[test]
fn a_ban_of_the_address_stops_other_names_there_but_for_trusted_ones() {
    let mut rig = Rig::new();
    let [_, spare, ana, bo] = ["cy", "spare", "ana", "bo"].map(|n| rig.log_in(n, HOME).unwrap());
    for line in ["op ana", "allowlist add bo", "kick cy", "ban cy --address spam"] {
        rig.command(line).unwrap();
    }
    let told = kicked("this address is banned from this server: spam");
    assert_eq!(rig.goodbyes[&spare], told);
    assert!(!rig.goodbyes.contains_key(&ana) && !rig.goodbyes.contains_key(&bo));

    let mut rig = rig.crash();
    assert_eq!(rig.log_in("cy2", "::ffff:192.0.2.1"), Err(told));
    assert_eq!(
        rig.command("bans").unwrap(),
        "1 banned, 0 muted\ncy is banned with 192.0.2.1: spam"
    );
    assert!(rig.command("ban spare --address").unwrap_err().contains("address is not known"));
    rig.log_in("spare", ELSEWHERE).unwrap();
    rig.log_in("ana", HOME).unwrap();
    assert_eq!(rig.command("account delete cy").unwrap(), "deleted; the name cy is still banned");
    rig.command("unban cy").unwrap();
    rig.log_in("cy2", HOME).unwrap();
}

#[test]
fn a_muted_player_is_told_why_and_is_not_heard_until_the_mute_ends() {
    let mut rig = Rig::new();
    let cy = rig.log_in("cy", HOME).unwrap();
    rig.command("mute cy --for 1h shouting").unwrap();
    assert_eq!(rig.last_notice(cy), "you are muted for 1h: shouting");

    let mut rig = rig.crash();
    let cy = rig.log_in("cy", HOME).unwrap();
    rig.set_time(HOUR - 1);
    rig.say(cy, "one");
    assert_eq!(rig.last_notice(cy), "you are muted for 1s: shouting");
    rig.say(cy, "/mission status");
    assert!(rig.last_notice(cy).starts_with("active"), "{}", rig.last_notice(cy));
    rig.set_time(HOUR);
    rig.say(cy, "two");
    rig.command("mute cy").unwrap();
    rig.say(cy, "three");
    rig.command("unmute cy").unwrap();
    assert_eq!(rig.last_notice(cy), "you are no longer muted");
    rig.say(cy, "four");
    assert_eq!(rig.chat, ["two", "four"]);
}

#[test]
fn terms_that_cannot_be_kept_are_refused() {
    let mut rig = Rig::new();
    for (line, why) in [
        ("ban cy --for 10", "with a unit"),
        ("ban cy --for 0s", "a second or more"),
        (&format!("kick cy {}", "x".repeat(513)), "at most 512 bytes"),
        ("mute cy", "nobody called"),
    ] {
        assert!(rig.command(line).unwrap_err().contains(why), "{line}");
    }
    rig.set_time(HOUR);
    rig.command(&format!("ban cy --for {}s", u64::MAX)).unwrap();
    rig.log_in("cy", HOME).unwrap_err();
}

#[test]
fn a_player_who_is_deleted_while_frozen_is_gone_after_a_crash() {
    let mut rig = Rig::new();
    rig.log_in("ana", HOME).unwrap();
    rig.server.set_frozen(true);
    rig.command("account delete ana").unwrap();
    let mut rig = rig.crash();
    rig.step();
    assert!(rig.server.lookup("players.ana").is_none());

    rig.log_in("ana", HOME).unwrap();
    let mut rig = rig.crash();
    rig.step();
    assert!(
        rig.server.lookup("players.ana").is_some(),
        "the next owner of the name was forgotten too"
    );
}

#[test]
fn a_ban_that_is_given_again_after_a_restart_keeps_its_address() {
    for again in ["ban cy --for 14d --address", "ban cy --for 14d"] {
        let mut rig = Rig::new();
        rig.log_in("cy", HOME).unwrap();
        rig.command("ban cy --for 7d --address").unwrap();
        let mut rig = rig.crash();
        rig.command(again).unwrap();
        assert!(rig.log_in("cy2", HOME).unwrap_err().text.contains("14days"), "{again}");
    }
}

#[test]
fn case_dodges_no_ban_and_spoils_no_allowlist() {
    let mut rig = Rig::new();
    rig.command("ban zed").unwrap();
    assert_eq!(rig.log_in("Zed", HOME).unwrap_err().why, Farewell::Kicked);
    rig.log_in("ilse", HOME).unwrap();
    assert!(rig.command("allowlist add Ilse").unwrap_err().contains("spelt `ilse`"));
}

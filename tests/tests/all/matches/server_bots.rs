//! The bots that a server plays itself: who may ask for one, and what they do not count as.

use super::logins::{Rig, many};
use secondwind::Replay;
use secondwind_protocol::{Farewell, Outcome, Refusal, Request, Ticks};
use secondwind_sim::Identity;
use secondwind_sim::testbed::{Setup, WorldSource};
use secondwind_tests::Pure;

const LOBBY: [&str; 4] = [
    "rules.preset=squad",
    "rules.round.min_players=3",
    "rules.round.ready_seconds=60",
    "rules.admission.places=3",
];

const FILLED: [&str; 3] =
    ["rules.preset=squad", "rules.admission.places=3", "rules.round.fill_with_bots=true"];

fn ask(rig: &mut Rig, name: &str, request: Request) -> Outcome {
    rig.client(name).request(request);
    rig.run(2);
    rig.client(name).take_outcomes().pop().unwrap().1
}

#[test]
fn only_the_maker_of_a_private_match_adds_and_removes_bots() {
    let not_allowed = Outcome::Refused(Refusal::NotAllowed);
    let mut rig = Rig::new(many(2, &LOBBY));
    let code = rig.join("ana", Identity::in_private_match).unwrap();
    rig.join("bo", |it| it.in_match(&code)).unwrap();
    rig.join("cy", |it| it).unwrap();
    rig.run(2);
    assert_eq!(ask(&mut rig, "bo", Request::AddBot(None)), not_allowed);
    assert_eq!(ask(&mut rig, "cy", Request::AddBot(None)), not_allowed);

    assert_eq!(ask(&mut rig, "ana", Request::AddBot(None)), Outcome::Done);
    let full = Outcome::Refused(Refusal::RoundFull);
    assert_eq!(ask(&mut rig, "ana", Request::AddBot(None)), full);
    let [bot, bo] = ["bot1", "bo"].map(|it| rig.client("bo").view().player(it).unwrap().clone());
    assert!(bot.bot && !bo.bot);

    assert_eq!(ask(&mut rig, "bo", Request::RemoveBot(bot.id)), not_allowed);
    let no_target = Outcome::Refused(Refusal::NoTarget);
    assert_eq!(ask(&mut rig, "ana", Request::RemoveBot(bo.id)), no_target);
    assert_eq!(ask(&mut rig, "ana", Request::RemoveBot(bot.id)), Outcome::Done);
    assert!(rig.client("bo").view().player("bot1").is_none());
}

#[test]
fn a_bot_holds_its_name_in_its_match_and_has_no_account() {
    let mut rig = Rig::new(Pure::flat(&[]));
    rig.command("bot add --name Doc").unwrap();
    assert_eq!(rig.join("doc", |it| it).unwrap_err().why, Farewell::BadName);
    assert!(rig.command("op Doc").unwrap_err().contains("nobody called"));
    rig.command("bot remove Doc").unwrap();
    rig.join("Doc", |it| it).unwrap();
    assert!(rig.command("bot add --name doc").unwrap_err().contains("is taken"));
    assert!(rig.command("bot remove Doc").unwrap_err().contains("no bot"));
    rig.quit("Doc");
    assert!(rig.command("bot add --name doc").unwrap_err().contains("is taken"));

    rig.command("bot add --name guide").unwrap();
    assert!(rig.command("bot goal guide follow guide").unwrap_err().contains("itself"));
    _ = rig.server.submit("bot remove guide");
    assert!(rig.command("bot add --name guide").unwrap_err().contains("a later tick"));
}

#[test]
fn a_newcomer_is_not_sent_to_wait_behind_living_bots() {
    let mut rig = Rig::new(many(2, &FILLED));
    let first = rig.join("ana", |it| it).unwrap();
    rig.run(5);
    assert_ne!(rig.join("bo", |it| it).unwrap(), first);
}

#[test]
fn a_match_has_at_most_a_hundred_bots() {
    let mut rig = Rig::new(Pure::flat(&[]));
    (0..100).for_each(|_| _ = rig.server.submit("bot add idle"));
    assert!(rig.command("bot add idle").unwrap_err().contains("100 bots already"));
}

#[test]
fn a_match_with_only_bots_counts_as_empty() {
    let mut rig = Rig::new(many(2, &FILLED));
    let code = rig.join("ana", |it| it).unwrap();
    rig.run(5);
    rig.quit("ana");
    assert_eq!(rig.command(&format!("match run {code} state players.bot1.bot")).unwrap(), true);
    assert_eq!(rig.server.online(), 0);
    rig.run(1200);
    assert_eq!((rig.running(), rig.sleeping()), (vec![], vec![]));
}

#[test]
fn a_game_with_bots_repeats_and_replays_exactly() {
    let play = || {
        let world = WorldSource::new("outpost").set("rules.round.fill_with_bots=true");
        let mut sim = Setup::new(world).unwrap().record(true).start().unwrap();
        sim.join("ana").unwrap();
        sim.run(Ticks(900)).unwrap();
        assert!(sim.events().iter().any(|it| it.event.name() == "npc_died"));
        (sim.events().to_vec(), sim.recording().unwrap().to_owned())
    };
    let (events, recording) = play();
    assert_eq!(events, play().0);

    let mut replay = Replay::open(recording.as_slice()).unwrap();
    let ticks = std::iter::from_fn(|| replay.next_tick().unwrap());
    assert_eq!(ticks.flatten().collect::<Vec<_>>(), events);
}

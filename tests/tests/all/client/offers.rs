//! Offers: what the server says that a player can do is what it then lets them do.

use secondwind::WorldSource;
use secondwind_protocol::hud::Offer;
use secondwind_protocol::{Refusal, Request, Ticks, WorkKind, limits};
use secondwind_sim::testbed::Setup;
use secondwind_sim::{ActionError, Behaviour};
use secondwind_tests::Lockstep;
use std::collections::BTreeSet;

fn summary(game: &Lockstep, name: &str) -> Vec<(WorkKind, Option<Refusal>, bool)> {
    let offers = game.view(name).offers().iter();
    offers.map(|offer| (offer.kind, offer.refusal, offer.advised)).collect()
}

#[test]
fn an_offer_says_why_not_until_nothing_is_in_the_way() {
    let mut game = Lockstep::new(&["rules.preset=squad"], &["ana", "bo", "cy"]);
    assert_eq!(summary(&game, "bo"), []);
    game.command(&["tp bo 100.5 64 0.5", "damage ana 500"]);
    assert_eq!(summary(&game, "bo")[0], (WorkKind::Revive, Some(Refusal::OutOfReach), true));
    game.command(&["tp bo 1.5 64 0.5"]);
    assert_eq!(summary(&game, "bo")[0], (WorkKind::Revive, None, true));
    assert_eq!(game.view("bo").offers()[0].request, Request::Revive(game.id("ana")));
    game.act("cy", "revive ana");
    assert_eq!(summary(&game, "bo")[0], (WorkKind::Revive, Some(Refusal::Busy), true));
    game.command(&["revive ana"]);
    assert_eq!(summary(&game, "bo"), []);
}

#[test]
fn triage_advises_a_treatment_even_to_someone_who_lacks_it() {
    let mut game = Lockstep::new(&["rules.preset=casualty"], &["ana", "bo"]);
    game.command(&["damage ana 30 --cause projectile"]);
    let advice = |game: &Lockstep| {
        let offer = game.view("bo").offers().iter().find(|offer| offer.advised).unwrap();
        (offer.item.as_deref().unwrap().to_owned(), offer.refusal)
    };
    assert_eq!(advice(&game), ("bandage".into(), Some(Refusal::NoItem)));
    game.command(&["give bo bandage"]);
    assert_eq!(advice(&game), ("bandage".into(), None));
}

#[test]
fn nobody_is_sent_to_find_a_dose_for_a_patient_who_will_wake_without_it() {
    for (timer, wakes_unaided) in [("rules.down.seconds=0", true), ("rules.down.seconds=20", false)]
    {
        let keys = ["rules.preset=casualty", "rules.medical.faint_resilience=60", timer];
        let mut game = Lockstep::new(&keys, &["ana", "bo"]);
        game.command(&["damage ana 50 --cause fall"]);
        let ana = |game: &Lockstep| game.view("bo").player("ana").unwrap().clone();
        let wakes = ana(&game).mate.unwrap().vitals.unwrap().wakes;
        assert_eq!(wakes.is_some(), wakes_unaided);
        assert_eq!(game.view("bo").offers().iter().any(|offer| offer.advised), !wakes_unaided);
        if let Some(wakes) = wakes {
            game.run(game.view("bo").now().until(wakes).0 - 1);
            assert!(ana(&game).stun.is_some());
            game.run(1);
            assert!(ana(&game).stun.is_none());
        }
    }
}

#[test]
fn a_rescue_reaches_a_patient_who_is_too_far_down_the_list() {
    let names: Vec<String> = (0..=limits::OFFER_TARGETS).map(|n| format!("p{n}")).collect();
    let everyone: Vec<&str> = names.iter().map(String::as_str).chain(["bo"]).collect();
    let mut game = Lockstep::new(&["rules.preset=squad", "rules.admission.places=0"], &everyone);
    game.command(&["tp p0 30.5 64 0.5"]);
    for name in &names {
        game.command(&[&format!("damage {name} 500")]);
    }
    assert!(game.view("bo").offers().iter().all(|offer| offer.target != game.id("p0")));
    game.act("bo", "rescue p0");
    game.run(300);
    assert_eq!(game.result("bo"), Some(Ok(())));
}

/// Ana is down under each preset. A teammate, an enemy or she herself takes up one offer.
#[test]
fn every_offer_foretells_the_answer_to_its_request() {
    let mut seen = BTreeSet::new();
    for preset in ["gravestone", "squad", "tactical", "casualty", "mmo", "royale"] {
        let world = WorldSource::new("flat").set(&format!("rules.preset={preset}"));
        let setup = Setup::new(world.set("rules.round.enabled=false")).unwrap();
        for choice in 0..24 {
            let mut sim = setup.clone().seed(choice as u64).start().unwrap();
            for name in ["ana", "bo", "cy", "di"] {
                sim.join(name).unwrap();
            }
            let distance = [1, 4, 40][choice % 3];
            for line in [
                "give bo bandage 2",
                "team di blue",
                "tp di 0.5 64 1.5",
                "damage ana 500 --cause projectile",
            ] {
                sim.command(line).unwrap();
            }
            sim.command(&format!("tp bo {distance}.5 64 0.5")).unwrap();
            if choice % 2 == 1 {
                sim.act("cy", Behaviour::Medic.into()).unwrap();
                sim.run(Ticks(5)).unwrap();
            }
            let actor = ["bo", "bo", "di", "ana"][choice / 6];
            let offers: Vec<Offer> = sim.view(actor).unwrap().offers().to_vec();
            let Some(offer) = offers.get(choice / 6 % 2 % offers.len().max(1)) else { continue };

            let result = sim.perform(actor, offer.request.clone().into(), Ticks(0)).unwrap();
            let refusal = match result {
                Some(Err(ActionError::Refused(why))) => Some(why),
                _ => None,
            };
            assert_eq!(refusal, offer.refusal, "{preset} {choice}: {offer:?}");
            seen.insert(refusal);
        }
    }
    assert!(seen.len() >= 4, "{seen:?}");
}

#[test]
fn downed_enemies_do_not_crowd_out_a_teammate() {
    let enemies: Vec<_> = (0..=limits::OFFER_TARGETS).map(|at| format!("enemy{at}")).collect();
    let names: Vec<_> = ["ana", "bo"].into_iter().chain(enemies.iter().map(|it| &**it)).collect();
    let mut game = Lockstep::new(&["rules.preset=royale", "rules.round.enabled=false"], &names);
    for enemy in &enemies {
        game.command(&[&format!("team {enemy} blue")]);
    }
    game.command(&["tp bo 10.5 64 0.5"]);
    for name in &names[1..names.len() - 1] {
        game.command(&[&format!("damage {name} 500")]);
    }
    let bo = game.id("bo");
    let targets: BTreeSet<_> = game.view("ana").offers().iter().map(|it| it.target).collect();
    assert!(targets.contains(&bo) && targets.len() == limits::OFFER_TARGETS, "{targets:?}");
}

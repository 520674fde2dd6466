//! In a crowd, hooks are asked about an offer only when their answer could have changed.

use secondwind::WorldSource;
use secondwind::hooks::{Decision, Hooks, Scope};
use secondwind_sim::protocol::{Request, Ticks};
use secondwind_sim::testbed::{Setup, Sim};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// The hurt may not revive. It counts how often it is asked.
struct FitToHelp {
    asked: Arc<AtomicU32>,
    reads_the_time: bool,
}

impl Hooks for FitToHelp {
    fn decide(&self, scope: &mut Scope, decision: &mut Decision) -> Result<(), String> {
        let Decision::Revive { by, .. } = decision else { return Ok(()) };
        self.asked.fetch_add(1, Ordering::Relaxed);
        if self.reads_the_time {
            scope.now();
        }
        let health = scope.get(&format!("players.{by}.health")).and_then(|it| it.as_f64());
        if health > Some(30.0) { Ok(()) } else { Err("too hurt".into()) }
    }
}

/// Eight are down, and each of 32 others is offered all eight.
fn crowd(reads_the_time: bool) -> (Sim, Arc<AtomicU32>) {
    let asked = Arc::new(AtomicU32::new(0));
    let setup = Setup::new(WorldSource::new("flat").set("rules.preset=squad")).unwrap();
    let mut sim = setup.hooks(FitToHelp { asked: asked.clone(), reads_the_time }).start().unwrap();
    (0..40).for_each(|number| sim.join(&format!("p{number}")).unwrap());
    (0..8).for_each(|number| drop(sim.command(&format!("damage p{number} 500")).unwrap()));
    sim.run(Ticks(10)).unwrap();
    asked.store(0, Ordering::Relaxed);
    (sim, asked)
}

fn refused_revives(sim: &mut Sim, player: &str) -> usize {
    let offers = sim.view(player).unwrap().offers().iter();
    offers.filter(|it| matches!(it.request, Request::Revive(_)) && it.reason.is_some()).count()
}

#[test]
fn only_the_offers_whose_facts_changed_are_asked_about_again() {
    let (mut sim, asked) = crowd(false);
    sim.run(Ticks(20)).unwrap();
    sim.command("health p39 10").unwrap();
    assert_eq!((refused_revives(&mut sim, "p39"), refused_revives(&mut sim, "p38")), (8, 0));
    assert_eq!(asked.load(Ordering::Relaxed), 8);
}

#[test]
fn offers_that_could_change_on_every_tick_take_turns() {
    let (mut sim, asked) = crowd(true);
    sim.command("health p39 10").unwrap();
    sim.run(Ticks(4)).unwrap();
    assert_eq!(refused_revives(&mut sim, "p39"), 8);
    assert!((1..=5 * 128).contains(&asked.load(Ordering::Relaxed)));
}

//! One game of a study.

use anyhow::Context;
use secondwind_sim::Behaviour;
use secondwind_sim::protocol::{DVec3, Event, Name, RoundOutcome, Stamped, Tick, Ticks};
use secondwind_sim::testbed::{Setup, WorldSource};
use std::collections::BTreeMap;

/// What is kept of a game.
#[derive(Clone, Debug, Default)]
pub struct Played {
    /// `None` if it did not end in time.
    pub won: Option<bool>,
    pub seconds: f64,
    pub downs: u32,
    pub revived: u32,
    /// For each down that a teammate came to, the seconds until they first began to help.
    pub reached_after: Vec<f64>,
    /// Where players died.
    pub deaths: Vec<DVec3>,
}

pub fn play(world: &WorldSource, squad: u32, seed: u32, limit: Ticks) -> anyhow::Result<Played> {
    let mut sim =
        Setup::new(world.clone().set(&format!("seed={seed}")))?.seed(seed.into()).start()?;
    let names: Vec<String> = (1..=squad).map(|number| format!("bot{number}")).collect();
    for name in &names {
        sim.join(name)?;
    }
    for name in &names {
        sim.client(name)?.act(Behaviour::Squad.into());
    }

    let mut played = Played::default();
    let mut seen = 0;
    let mut unreached = BTreeMap::<Name, Tick>::new();
    while played.won.is_none() && sim.now() < Tick(0) + limit {
        sim.tick()?;
        let game = sim.host().context("a study is played in memory")?.game();
        for Stamped { tick, event } in &sim.events()[seen..] {
            match event {
                Event::Downed { player, .. } => {
                    played.downs += 1;
                    unreached.insert(player.clone(), *tick);
                }
                Event::ReviveStarted { player, by }
                | Event::TreatmentStarted { player, by, .. }
                    if by != player =>
                {
                    played
                        .reached_after
                        .extend(unreached.remove(player).map(|fell| fell.until(*tick).seconds()));
                }
                Event::Revived { player, .. } => {
                    played.revived += 1;
                    unreached.remove(player);
                }
                Event::Died { player, .. } => {
                    unreached.remove(player);
                    let body = game.player_id(player).and_then(|id| game.own_body(id));
                    played.deaths.extend(body.map(|own| own.body.pos));
                }
                Event::RoundEnded { outcome, .. } => {
                    played.won = Some(*outcome == RoundOutcome::Won)
                }
                _ => {}
            }
        }
        seen = sim.events().len();
    }
    Ok(Played { seconds: Tick(0).until(sim.now()).seconds(), ..played })
}

//! One game of a study.

use super::lineup::Lineup;
use anyhow::Context;
use secondwind_sim::protocol::{
    DVec3, Event, LifeState, Name, Request, RoundOutcome, Stamped, TICKS_PER_SECOND, Tick, Ticks,
};
use secondwind_sim::testbed::{Setup, Sim};
use secondwind_sim::{Action, Behaviour};
use std::collections::{BTreeMap, BTreeSet};

/// The results of one game.
#[derive(Clone, Debug, Default)]
pub struct Played {
    /// `None` if the game did not end in time.
    pub won: Option<bool>,
    /// The teams that played, and the team that won.
    pub teams: BTreeSet<Name>,
    pub winner: Option<Name>,
    /// The game's length, from the start of the round.
    pub seconds: f64,
    /// The calls that were begun at pads, and the calls that brought someone back.
    pub calls: u32,
    pub called_back: u32,
    pub downs: u32,
    pub revived: u32,
    /// For each down that a teammate came to, the seconds until they first began to help.
    pub reached_after: Vec<f64>,
    /// For each death, where the player last stood.
    pub deaths: Vec<DVec3>,
    /// The director's pressure after each second, as a share of its peak, if there is a director.
    pub pressure: Vec<f64>,
    pub lulls: u32,
    pub pins: u32,
}

/// How many games were won, lost or, with `None`, unfinished.
pub fn count(games: &[Played], won: Option<bool>) -> usize {
    games.iter().filter(|game| game.won == won).count()
}

pub fn play(setup: &Setup, lineup: &Lineup, seed: u32, limit: Ticks) -> anyhow::Result<Played> {
    let mut sim = setup.clone().seed_all(seed.into())?.start()?;
    let mut played = Played { teams: take_places(&mut sim, lineup)?, ..Played::default() };
    let started = sim
        .events()
        .iter()
        .find(|it| it.event == Event::RoundStarted)
        .context("the round did not start")?
        .tick;
    let mut seen = 0;
    let mut being_called = BTreeSet::<Name>::new();
    let mut unreached = BTreeMap::<Name, Tick>::new();
    // By the end of a death's tick, the body may be in limbo, in the duel room or at the spawn.
    let mut last_stood = BTreeMap::<Name, DVec3>::new();
    while played.won.is_none() && sim.now() < started + limit {
        let players = sim.host().into_iter().flat_map(|host| host.players());
        let standing = players.filter(|player| player.state == LifeState::Alive);
        last_stood.extend(standing.map(|player| (player.name, player.pos)));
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
                    played.deaths.extend(last_stood.get(player));
                }
                Event::BeaconStarted { player, .. } => {
                    played.calls += 1;
                    being_called.insert(player.clone());
                }
                Event::BeaconInterrupted { player, .. } => {
                    being_called.remove(player);
                }
                Event::Respawned { player } => {
                    played.called_back += u32::from(being_called.remove(player))
                }
                Event::Pinned { .. } => played.pins += 1,
                Event::LullStarted { .. } => played.lulls += 1,
                Event::RoundEnded { outcome, team, .. } => {
                    played.won = Some(*outcome == RoundOutcome::Won);
                    played.winner.clone_from(team);
                }
                _ => {}
            }
        }
        if started.until(sim.now()).0.is_multiple_of(TICKS_PER_SECOND) {
            played.pressure.extend(game.pressure());
        }
        seen = sim.events().len();
    }
    Ok(Played { seconds: started.until(sim.now()).seconds(), ..played })
}

/// Takes the bots through the lobby, if there is one, and sets them playing. Returns their teams.
fn take_places(sim: &mut Sim, lineup: &Lineup) -> anyhow::Result<BTreeSet<Name>> {
    let names: Vec<String> = (1..=lineup.bots).map(|number| format!("bot{number}")).collect();
    for (index, name) in names.iter().enumerate() {
        sim.join(name)?;
        if let Some(team) = lineup.team_of(index) {
            sim.act(name, Request::ChooseTeam(Some(team.into())).into())?;
        }
    }
    for name in &names {
        sim.client(name)?.act(Behaviour::Squad.into());
    }
    while sim.host().is_some_and(|host| host.game().is_in_lobby()) {
        sim.tick()?;
    }
    let mut teams = BTreeSet::new();
    for name in &names {
        let team = sim.view(name)?.me().context("a bot has no card")?.team.clone();
        sim.client(name)?.act(Action::BehaveWith(Behaviour::Squad, lineup.skill_in(&team)));
        teams.insert(team);
    }
    Ok(teams)
}

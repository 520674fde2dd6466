//! One game, from the tick on which the agents can first act to its end.

use super::agent::Agent;
use super::choice::CHOICES;
use super::observation::Observations;
use super::plan::{PARTNER, Plan};
use crate::error::Error;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_sim::protocol::event::Record;
use secondwind_sim::protocol::{Event, LifeState, Name, Request, Stamped, Tick};
use secondwind_sim::testbed::{Sim, SimError};
use std::sync::Arc;

/// The most ticks that a reset waits for a lobby to close: two minutes.
const LOBBY_TICKS: u32 = 2400;
/// A world's `seed` key holds the numbers below this.
const SEEDS: u64 = 1 << 53;
/// Sets the staging's random numbers apart from the game's, which have the same seed.
const STAGING_SALT: u64 = 1 << 60;

/// A record that an episode can keep besides its events. Both kinds slow every tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    Recording,
    Report,
}

/// Why an episode is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every patient is up.
    Rescued,
    /// A patient has died, or nobody is left standing to help.
    Failed,
    /// The round has ended, with this team as its winner.
    Round(Option<Name>),
    OutOfTime,
}

/// The result of one step for one agent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Feedback {
    pub reward: f64,
    pub succeeded: bool,
}

pub struct Episode {
    plan: Arc<Plan>,
    seed: u64,
    sim: Sim,
    agents: Vec<Agent>,
    /// Every action so far. With the seed, they are enough to play the episode again.
    actions: Vec<u8>,
    deadline: Tick,
    /// The patients who have yet to get up.
    waiting: Vec<String>,
    ending: Option<Ending>,
    observations: Observations,
    feedback: Vec<Feedback>,
}

impl Episode {
    pub fn start(plan: Arc<Plan>, seed: u64, capture: Option<Capture>) -> Result<Self, Error> {
        let setup = plan.setup.clone().seed_all(seed)?;
        let mut sim = setup.record(capture == Some(Capture::Recording)).start()?;
        if capture == Some(Capture::Report) {
            sim.start_report()?;
        }
        seat_players(&mut sim, &plan)?;
        stage(&mut sim, &plan, seed)?;
        let mut episode = Self {
            seed,
            agents: plan.agents().iter().map(|_| Agent::default()).collect(),
            actions: Vec::new(),
            deadline: sim.now() + plan.max_ticks,
            waiting: plan.patients().to_vec(),
            ending: None,
            observations: Observations::default(),
            feedback: Vec::new(),
            sim,
            plan,
        };
        if matches!(episode.find_ending(0)?, Some(Ending::Rescued | Ending::Failed)) {
            let why = "with these settings and commands, the task is over before its first step";
            return Err(Error::State(why.into()));
        }
        // The staging earns nothing.
        episode.observe(&[])?;
        Ok(episode)
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self {
            plan: self.plan.clone(),
            sim: self.sim.try_clone()?,
            agents: self.agents.clone(),
            actions: self.actions.clone(),
            waiting: self.waiting.clone(),
            ending: self.ending.clone(),
            observations: self.observations.clone(),
            feedback: self.feedback.clone(),
            ..*self
        })
    }

    /// Takes one action for each agent, each less than the number of [`CHOICES`].
    pub fn step(&mut self, actions: &[u8]) -> Result<(), Error> {
        self.actions.extend_from_slice(actions);
        if !self.plan.is_on_autopilot {
            let seats = self.agents.iter_mut().zip(self.plan.agents());
            for ((agent, name), &action) in seats.zip(actions) {
                agent.act(self.sim.lagging_client(name)?, CHOICES[usize::from(action)]);
            }
        }
        let first = self.sim.events().len();
        for _ in 0..self.plan.ticks_per_step {
            let seen = self.sim.events().len();
            self.sim.tick()?;
            self.ending = self.find_ending(seen)?;
            if self.ending.is_some() {
                break;
            }
        }
        self.observe(&self.plan.rewards.select(&self.sim.events()[first..]))
    }

    /// Plays the episode so far again, this time with a capture. So an episode pays for a capture
    /// only when one is wanted.
    pub fn replay(&self, capture: Capture) -> Result<Sim, Error> {
        let mut again = Self::start(self.plan.clone(), self.seed, Some(capture))?;
        for actions in self.actions.chunks(self.agents.len()) {
            again.step(actions)?;
        }
        if again.sim.events() != self.sim.events() {
            return Err(Error::State("the episode went differently when played again".into()));
        }
        Ok(again.sim)
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The seed of the episode that follows this one, unless it is given another.
    pub fn next_seed(&self) -> u64 {
        Pcg32::seed_from_u64(self.seed).random_range(0..SEEDS)
    }

    pub fn world_name(&self) -> &str {
        self.plan.setup.config().name()
    }

    pub fn sim(&mut self) -> &mut Sim {
        &mut self.sim
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub fn observations(&self) -> &Observations {
        &self.observations
    }

    pub fn feedback(&self) -> &[Feedback] {
        &self.feedback
    }

    /// Whether the events from `first` on have ended the episode.
    fn find_ending(&mut self, first: usize) -> Result<Option<Ending>, Error> {
        let has_patients = !self.plan.patients().is_empty();
        for Stamped { event, .. } in &self.sim.events()[first..] {
            match event {
                Event::RoundEnded { team, .. } => return Ok(Some(Ending::Round(team.clone()))),
                Event::Revived { player, .. } => self.waiting.retain(|name| **name != **player),
                Event::Died { player, .. } if self.waiting.iter().any(|it| **it == **player) => {
                    return Ok(Some(Ending::Failed));
                }
                _ => {}
            }
        }
        if has_patients && self.waiting.is_empty() {
            return Ok(Some(Ending::Rescued));
        }
        if has_patients && !self.has_standing_rescuer()? {
            return Ok(Some(Ending::Failed));
        }
        Ok((self.sim.now() >= self.deadline).then_some(Ending::OutOfTime))
    }

    fn has_standing_rescuer(&mut self) -> Result<bool, SimError> {
        for name in self.plan.rescuers() {
            let me = self.sim.lagging_client(name)?.view().me();
            if me.is_some_and(|me| me.state == LifeState::Alive) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes each agent's observation, as late as their link leaves it, and rewards `events`.
    fn observe(&mut self, events: &[Record]) -> Result<(), Error> {
        self.observations.clear();
        self.feedback.clear();
        for (agent, name) in self.agents.iter_mut().zip(self.plan.agents()) {
            let client = self.sim.lagging_client(name)?;
            if let Some(goodbye) = client.goodbye() {
                return Err(SimError::Disconnected(name.clone(), goodbye.clone()).into());
            }
            let view = client.view();
            let nearer = agent.observe(view, &mut self.observations);
            let reward = self.plan.rewards.total(events, view, nearer);
            let succeeded = match &self.ending {
                Some(Ending::Rescued) => true,
                Some(Ending::Round(Some(winner))) => view.me().is_some_and(|me| me.team == *winner),
                _ => false,
            };
            self.feedback.push(Feedback { reward, succeeded });
        }
        Ok(())
    }
}

/// Joins everyone on one tick, so that nobody has a head start, and sees them through any lobby.
fn seat_players(sim: &mut Sim, plan: &Plan) -> Result<(), Error> {
    // The game stays frozen, so from here on only `tick` moves it.
    sim.freeze(true);
    for name in &plan.players {
        sim.join(name)?;
    }
    for (player, team) in &plan.teams {
        sim.command(&format!("team {player} {team}"))?;
    }
    sim.tick()?;
    let first = &plan.players[0];
    if sim.view(first)?.lobby().is_some() {
        for name in &plan.players {
            sim.client(name)?.act(Request::Ready(true).into());
        }
    }
    for _ in 0..LOBBY_TICKS {
        if sim.view(first)?.lobby().is_none() {
            return Ok(());
        }
        sim.tick()?;
    }
    let why = sim.view(first)?.round().map(|round| round.why.clone()).unwrap_or_default();
    Err(Error::State(format!("the round does not start with these agents, bots and teams: {why}")))
}

/// Runs the task's commands and then the environment's own, and sets the bots going.
fn stage(sim: &mut Sim, plan: &Plan, seed: u64) -> Result<(), Error> {
    let mut rng = Pcg32::seed_from_u64(seed ^ STAGING_SALT);
    let staging = plan.task.stage(&mut rng, plan.rescuers(), plan.patients());
    for commands in [&staging, &plan.commands] {
        for command in commands {
            sim.command(command)?;
        }
        if !commands.is_empty() {
            sim.tick()?;
        }
    }
    // Asking for a client lets it catch up, so every episode begins with a whole view.
    for name in &plan.players {
        sim.client(name)?;
    }
    for (name, behaviour) in &plan.behaviours {
        sim.client(name)?.act(behaviour.clone());
    }
    if let Some(behaviour) = plan.partners.choose(&mut rng) {
        sim.client(PARTNER)?.act(behaviour.clone());
    }
    Ok(())
}

//! The little that a bot remembers from tick to tick.

use super::thought::Thought;
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind_client::{Intent, Route};
use secondwind_protocol::bot::Goal;
use secondwind_protocol::{DVec3, EntityId, Tick, Ticks};
use std::collections::BTreeMap;

/// How long a patient is passed over after the first search that finds no way to them.
const FIRST_PAUSE: Ticks = Ticks(60);

/// One bot's memory. It lasts as long as its `behave` action.
#[derive(Clone, Debug)]
pub struct Memory {
    pub rng: Pcg32,
    pub thought: Thought,
    pub route: Route,
    pub goal: Option<Goal>,
    /// When the bot last aimed at an enemy.
    pub last_contact: Option<Tick>,
    /// The enemy that the bot is aiming at, and since when.
    pub aiming: Option<(EntityId, Tick)>,
    /// Where the present sidestep ends.
    pub step: Option<Plan<Option<DVec3>>>,
    pub pings: Pings,
    pub lobby: LobbyRequests,
    /// When the bot may next call for help.
    pub next_call: Tick,
    pub cover: Option<Plan<Option<DVec3>>>,
    /// The last down that this bot dragged, by its patient and the patient's count of downs.
    pub dragged: Option<(EntityId, u32)>,
    /// What this bot has learnt of each patient, by their id and their count of downs.
    pub patients: BTreeMap<(EntityId, u32), PatientNote>,
    /// Where the objective's enemy was when this bot last came close to it.
    pub closed_in_on: Option<DVec3>,
    /// The place that the bot strolls around.
    pub home: Option<DVec3>,
    pub stroll: Option<Plan<DVec3>>,
    /// Stacks that this bot stood on and was not given.
    pub left_lying: Vec<EntityId>,
    /// A `chaos` bot's random intent, or `None` inside the plan while it plays sensibly.
    pub random_intent: Option<Plan<Option<Intent>>>,
    pub mischief: Option<Plan<Mischief>>,
}

/// A choice that is kept for a while, so that a bot neither dithers nor works it out every tick.
#[derive(Clone, Copy, Debug)]
pub struct Plan<T> {
    pub choice: T,
    pub until: Tick,
}

/// What has kept a bot from one patient.
#[derive(Clone, Copy, Debug, Default)]
pub struct PatientNote {
    /// How often the bot has found no way to the patient.
    pub dead_ends: u32,
    /// The patient is passed over until then.
    pub retry_at: Tick,
    /// When the others who are helping the patient should have finished.
    pub help_due: Tick,
    /// Help that begins after this tick is a fresh try, with a time of its own.
    pub help_lapses: Tick,
}

impl PatientNote {
    /// Each pause is twice the last, so a lost cause takes ever less of the bot's time.
    pub fn note_dead_end(&mut self, now: Tick) {
        self.retry_at =
            now + Ticks(FIRST_PAUSE.0.saturating_mul(2_u32.saturating_pow(self.dead_ends)));
        self.dead_ends += 1;
    }
}

/// The bot's response to its team's pings.
#[derive(Clone, Debug, Default)]
pub struct Pings {
    /// The tick of the newest event that has been read.
    pub read_until: Tick,
    pub errand: Option<Plan<Errand>>,
    /// A reply that has yet to be sent to the team.
    pub reply: Option<&'static str>,
    /// When the bot may next reply.
    pub next_reply: Tick,
}

/// The job that a ping gave the bot.
#[derive(Clone, Copy, Debug)]
pub enum Errand {
    Go(DVec3),
    Attack(EntityId),
}

/// The bot's progress through the lobby.
#[derive(Clone, Debug, Default)]
pub struct LobbyRequests {
    pub has_class: bool,
    /// When the bot may next say that it is ready.
    pub next_ready: Tick,
}

/// The abuse that a griefer is busy with for a few seconds.
#[derive(Clone, Copy, Debug, PartialEq, strum::VariantArray)]
pub enum Mischief {
    HogAid,
    HogDrag,
    HogFinisher,
    Burrow,
    Perch,
    Litter,
    Chatter,
    Spy,
}

impl Memory {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Pcg32::seed_from_u64(seed),
            thought: Thought::default(),
            route: Route::default(),
            goal: None,
            last_contact: None,
            aiming: None,
            step: None,
            pings: Pings::default(),
            lobby: LobbyRequests::default(),
            next_call: Tick(0),
            cover: None,
            dragged: None,
            patients: BTreeMap::new(),
            closed_in_on: None,
            home: None,
            stroll: None,
            left_lying: Vec::new(),
            random_intent: None,
            mischief: None,
        }
    }

    /// The errand from the latest ping, unless it has expired.
    pub fn errand(&self, now: Tick) -> Option<Errand> {
        self.pings.errand.filter(|plan| now < plan.until).map(|plan| plan.choice)
    }
}

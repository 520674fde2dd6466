//! A bot weighs all its tactics once in its reaction time. On the ticks between, it carries on.

use secondwind_client::{Skill, View};
use secondwind_protocol::hud::Card;
use secondwind_protocol::{EntityId, LifeState, Tick};

/// However slowly a bot reacts, it thinks at least once in this many ticks.
const LONGEST_GAP: u32 = 5;

/// What a bot decided when it last thought.
#[derive(Clone, Debug, Default)]
pub struct Thought {
    /// The place in its list of the tactic that decided, once the list has been gone through.
    /// The inner `None` is a choice to wait.
    pub tactic: Option<Option<usize>>,
    /// The enemy to attack, once one has been looked for.
    pub target: Option<Option<EntityId>>,
    /// When what the bot now sees for the first time came into view, on average.
    pub noticed_at: Tick,
    /// For how many ticks the bot has carried on.
    age: u32,
    situation: Option<Situation>,
}

/// The facts that decide which tactics may run at all. A bot thinks at once when they change.
#[derive(Clone, Debug, PartialEq)]
struct Situation {
    state: LifeState,
    duel: Option<EntityId>,
    is_in_lobby: bool,
}

impl Thought {
    /// Begins a tick, and forgets what was decided if it is time to think again.
    pub fn review(&mut self, view: &View, me: &Card, skill: Skill) {
        let is_in_lobby = view.lobby().is_some();
        let situation = Some(Situation { state: me.state, duel: me.duel, is_in_lobby });
        self.noticed_at = view.now();
        self.age += 1;
        if self.age >= skill.reaction().0.min(LONGEST_GAP) || situation != self.situation {
            // The time that the bot was not looking is part of its reaction, and not added to it.
            let noticed_at = Tick(view.now().0.saturating_sub(((self.age - 1) / 2).into()));
            *self = Self { noticed_at, situation, ..Self::default() };
        }
    }

    /// Whether the bot is carrying on with what it decided on an earlier tick.
    pub fn is_carried_on(&self) -> bool {
        self.age > 0
    }

    /// Forgets what was decided, since it has come to an end.
    pub fn start_over(&mut self) {
        (self.tactic, self.target, self.age) = (None, None, 0);
    }
}

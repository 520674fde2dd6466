//! The context that every tactic is given: this tick's view, and the bot's style and memory.

mod memory;
mod thought;

pub use memory::{Errand, Memory, Mischief, PatientNote, Plan};

use crate::senses::{danger, patients};
use secondwind_client::{Intent, Interaction, Skill, View};
use secondwind_protocol::hud::{Card, Status};
use secondwind_protocol::{DVec3, LifeState, Request, Tick, Ticks};

/// How long a choice of cover is kept, though enemies move.
const KEEP_COVER: Ticks = Ticks(60);

/// The traits that make the same tactics play differently.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub skill: Skill,
    /// Whether the bot stands still while it fights.
    pub stands_ground: bool,
}

/// One bot's situation on one tick.
pub struct Turn<'a> {
    pub view: &'a View,
    pub me: &'a Card,
    pub status: &'a Status,
    pub pos: DVec3,
    pub now: Tick,
    /// The timed request being held.
    pub held: Option<&'a Request>,
    pub style: Style,
    pub memory: &'a mut Memory,
}

impl<'a> Turn<'a> {
    /// `None` until the player has joined.
    pub fn new(
        view: &'a View,
        held: Option<&'a Request>,
        style: Style,
        memory: &'a mut Memory,
    ) -> Option<Self> {
        let me = view.me()?;
        memory.thought.review(view, me, style.skill);
        Some(Self {
            view,
            me,
            status: view.status()?,
            pos: view.position(),
            now: view.now(),
            held,
            style,
            memory,
        })
    }

    /// Whether the bot moves while it fights.
    pub fn is_nimble(&self) -> bool {
        !self.style.stands_ground && self.me.state != LifeState::Downed
    }

    /// Goes to the interaction's place and holds its request. `None` if there is no way.
    pub fn run(&mut self, interaction: Interaction) -> Option<Intent> {
        interaction.run(self.view, &mut self.memory.route, self.held)
    }

    /// Walks to within `range` of `place`, and then waits. `None` if there is no way.
    pub fn approach(&mut self, place: DVec3, range: f64) -> Option<Intent> {
        let near = |from: DVec3| from.distance(place) <= range;
        if near(self.pos) {
            return Some(Intent::WAIT);
        }
        self.memory.route.steer(self.view, place, |cell| near(cell.feet())).map(Intent::go)
    }

    /// What the bot has learnt of a patient's present down.
    pub fn note_on(&mut self, patient: &Card) -> &mut PatientNote {
        self.memory.patients.entry((patient.id, patient.downs)).or_default()
    }

    /// Whether the bot has lately found no way to a patient.
    pub fn passes_over(&self, patient: &Card) -> bool {
        let note = self.memory.patients.get(&(patient.id, patient.downs));
        note.is_some_and(|note| self.now < note.retry_at)
    }

    /// The place of the nearest downed teammate who is being helped or could be, and is not passed over.
    pub fn nearest_patient(&self) -> Option<DVec3> {
        patients::nearest_place(self.view, |patient| !self.passes_over(patient))
    }

    /// The cover that the bot has chosen, if it is exposed and there is any close by.
    pub fn cover(&mut self) -> Option<DVec3> {
        if let Some(plan) = self.memory.cover.filter(|plan| self.now < plan.until) {
            return plan.choice;
        }
        let choice = danger::nearest_cover(self.view);
        self.memory.cover = Some(Plan { choice, until: self.now + KEEP_COVER });
        choice
    }
}

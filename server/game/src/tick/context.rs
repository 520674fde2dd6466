//! What every rule is given beside the parts that it touches.

use super::command::{Command, CommandError};
use super::reply::ReplyId;
use super::report::{Audience, Report};
use super::stats::Stats;
use crate::config::{Rules, WorldConfig};
use crate::entity::{BodyId, Ids, PlayerId, TypedId};
use glam::DVec3;
use secondwind_protocol::hud::Hurt;
use secondwind_protocol::{BodyZone, Cue, CueKind, Event, Outcome, Refusal, Stamped, Tick};

/// The world's keys, the time, new ids, and somewhere to put events.
pub(crate) struct Context<'a> {
    pub config: &'a WorldConfig,
    pub now: Tick,
    /// The seed of the game's own dice, if it has any.
    pub dice: Option<u64>,
    is_counting: bool,
    ids: &'a mut Ids,
    outbox: &'a mut Outbox,
}

/// The report of the tick in progress, and the world's totals, which count its events.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outbox {
    report: Report,
    totals: Stats,
    /// How many of the report's events the hooks have heard.
    heard: usize,
    /// The commands that the latest tick has carried out, for operators and for hooks.
    commands: Vec<Command>,
}

impl<'a> Context<'a> {
    pub fn new(
        config: &'a WorldConfig,
        now: Tick,
        dice: Option<u64>,
        ids: &'a mut Ids,
        outbox: &'a mut Outbox,
    ) -> Self {
        Self { config, now, dice, is_counting: true, ids, outbox }
    }

    /// The keys under `[rules]`. Holding them does not borrow the context.
    pub fn rules(&self) -> &'a Rules {
        &self.config.rules
    }

    /// Whether events add to scores and totals. None does once the round has ended.
    pub fn is_counting(&self) -> bool {
        self.is_counting
    }

    pub fn set_counting(&mut self, on: bool) {
        self.is_counting = on;
    }

    /// Notes that a command has been carried out.
    pub fn note_command(&mut self, command: &Command) {
        self.outbox.commands.push(command.clone());
    }

    /// The id that the next reply will have.
    pub fn next_reply(&self) -> ReplyId {
        ReplyId(self.outbox.report.replies.len())
    }

    /// Answers an operator's command.
    pub fn reply(&mut self, reply: Result<String, CommandError>) {
        self.outbox.report.replies.push(reply);
    }

    /// Replaces a reply of this tick, once a later phase knows how its command turned out.
    pub fn amend_reply(&mut self, id: ReplyId, text: String) {
        if let Some(reply) = self.outbox.report.replies.get_mut(id.0) {
            *reply = Ok(text);
        }
    }

    pub fn new_id<I: TypedId>(&mut self) -> I {
        self.ids.issue()
    }

    /// Tells everyone of an event.
    pub fn announce(&mut self, event: Event) {
        self.tell(Audience::Everyone, event);
    }

    pub fn tell(&mut self, audience: Audience, event: Event) {
        if self.is_counting {
            self.outbox.totals.count(&event);
        }
        self.outbox.report.events.push((audience, Stamped { tick: self.now, event }));
    }

    /// This tick's events so far.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.outbox.report.events.iter().map(|(_, stamped)| &stamped.event)
    }

    /// How many events [`Context::next_unheard`] has yet to give.
    pub fn unheard(&self) -> usize {
        self.outbox.report.events.len() - self.outbox.heard
    }

    /// The oldest event of this tick that this has not given yet.
    pub fn next_unheard(&mut self) -> Option<Event> {
        let (_, stamped) = self.outbox.report.events.get(self.outbox.heard)?;
        self.outbox.heard += 1;
        Some(stamped.event.clone())
    }

    pub fn totals(&self) -> &Stats {
        self.outbox.totals()
    }

    /// Makes a sound that nearby players hear.
    pub fn cue(&mut self, kind: CueKind, at: DVec3, body: Option<BodyId>) {
        self.outbox.report.cues.push(Cue::new(kind, at.as_vec3(), body.map(BodyId::entity)));
    }

    /// Tells a player the direction that a hit came from.
    pub fn show_hurt(&mut self, player: PlayerId, direction: DVec3, zone: BodyZone) {
        let direction = direction.normalize_or(DVec3::Y).as_vec3();
        let hurt = Hurt::builder().tick(self.now).direction(direction).zone(zone).build();
        self.outbox.report.hurts.push((player.entity(), hurt));
    }

    /// Gives a player's request, known by its number, its one outcome.
    pub fn answer(&mut self, player: PlayerId, request: u32, outcome: Outcome) {
        self.outbox.report.outcomes.push((player.entity(), request, outcome));
    }

    /// Asks that this tick be saved at once, because a crash must not undo it.
    pub fn save_now(&mut self) {
        self.outbox.report.save_now = true;
    }
}

impl Outbox {
    pub fn begin_tick(&mut self) {
        self.commands.clear();
    }

    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    pub fn with_totals(totals: Stats) -> Self {
        Self { totals, ..Self::default() }
    }

    pub fn totals(&self) -> &Stats {
        &self.totals
    }

    pub fn take_report(&mut self) -> Report {
        self.heard = 0;
        std::mem::take(&mut self.report)
    }
}

/// Refuses a request unless a condition holds.
pub(crate) fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}

//! What a request is judged on.

use crate::body::History;
use crate::combat::Combat;
use crate::config::WorldConfig;
use crate::life::{Player, Playfield};
use crate::tick::{Context, Rewind};
use glam::DVec3;
use secondwind_protocol::{Refusal, Tick};

/// All that a check reads. It can change nothing, so offers are made with the very same checks.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub config: &'a WorldConfig,
    pub now: Tick,
    pub field: &'a Playfield,
    pub history: &'a History,
    /// How late the actor sees other bodies.
    pub rewind: Rewind,
}

impl<'a> Facts<'a> {
    pub fn new(
        field: &'a Playfield,
        history: &'a History,
        ctx: &Context<'a>,
        rewind: Rewind,
    ) -> Self {
        Self { config: ctx.config, now: ctx.now, field, history, rewind }
    }

    /// What the tick after `now` would go by, if nothing changed before it.
    pub fn of_next_tick(
        config: &'a WorldConfig,
        now: Tick,
        field: &'a Playfield,
        combat: &'a Combat,
    ) -> Self {
        Self {
            config,
            now: Tick(now.0 + 1),
            field,
            history: combat.history(),
            rewind: Rewind::NONE,
        }
    }

    /// Whether a body at `from` has `patient` in sight and range, now or as the actor saw them.
    pub(super) fn check_range(
        self,
        from: DVec3,
        patient: &Player,
        range: f64,
    ) -> Result<(), Refusal> {
        let check = |to| self.field.terrain.check_range(from, to, range);
        check(patient.rescue_point()).or_else(|refusal| match patient.body_in_world() {
            Some(body) if self.rewind != Rewind::NONE => {
                check(self.history.pos(patient.id().into(), body, self.rewind))
            }
            _ => Err(refusal),
        })
    }
}

//! What each means of reviving takes and gives.

use super::facts::Facts;
use crate::config::{Rescuers, WorldConfig};
use crate::life::Player;
use crate::tick::require;
use crate::timed_action::Means;
use secondwind_protocol::Refusal::{self, *};
use secondwind_protocol::{Name, Ticks};

pub(super) struct Terms {
    pub ticks: Ticks,
    /// The item that the revive uses up.
    pub item: Option<Name>,
    pub range: f64,
    /// The health that the revive gives, if that is not `revive.health_percent`.
    pub health: Option<f64>,
}

/// `None` if the rules have no such revive for this rescuer.
pub(super) fn terms(config: &WorldConfig, rescuer: &Player, means: &Means) -> Option<Terms> {
    let rules = &config.rules;
    let range = rules.revive.range.get();
    let usual = |ticks, item| Terms { ticks, item, range, health: None };
    Some(match means {
        Means::Hands => {
            let item = rules.revive.item.get().map(|item| item.get().clone());
            usual(rules.revive.channel_seconds.nonzero()?, item)
        }
        Means::Item(item) => {
            let own = config.item(item).revive.as_ref()?;
            let health = Some(own.health_percent.of(rules.player.health.get()));
            Terms { health, ..usual(own.seconds.ticks(), Some(item.clone())) }
        }
        Means::Skill => {
            let cast = rescuer.cast(config)?;
            Terms { range: cast.range.get(), ..usual(cast.seconds.ticks(), None) }
        }
        Means::Stone(_) => usual(rules.down.gravestone_seconds.ticks(), None),
        // The script gives the time.
        Means::Script => usual(Ticks::ZERO, None),
        Means::Kit => {
            let item = rules.self_revive.item.get()?.get().clone();
            usual(rules.self_revive.seconds.ticks(), Some(item))
        }
    })
}

/// Whether a rescuer may revive a patient by this means now.
pub(super) fn check(
    facts: Facts,
    rescuer: &Player,
    patient: &Player,
    means: &Means,
) -> Result<(), Refusal> {
    let Facts { config, now, field, .. } = facts;
    let rules = &config.rules;
    require(field.scoreboard.revives_work(), RevivesDisabled)?;
    require(rules.revive.by != Rescuers::Nobody, NotAllowed)?;
    let terms = terms(config, rescuer, means).ok_or(NotAllowed)?;
    let down = patient.state().down().ok_or(NotDowned)?;
    require(!patient.state().is_doomed(rules), NotAllowed)?;
    require(rules.revive.by == Rescuers::Anyone || rescuer.team() == patient.team(), NotTeammate)?;
    require(*means != Means::Kit || rescuer.self_revives_left(rules) > 0, NoCharges)?;
    require(terms.item.is_none_or(|item| rescuer.inventory().has(&item)), NoItem)?;
    require(*means != Means::Skill || rescuer.timers().cast_ready <= now, Cooldown)?;
    match *means {
        Means::Kit | Means::Script => {}
        Means::Stone(cell) => {
            require(down.stone() == Some(cell), NoTarget)?;
            field.terrain.check_reach(rescuer.pos(), cell)?;
        }
        _ => facts.check_range(rescuer.pos(), patient, terms.range)?,
    }
    Ok(())
}

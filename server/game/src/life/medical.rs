//! Medical rules in the life cycle: vitals decide when a player faints and when they wake.

use super::cycle::{self, Revival};
use super::player::Player;
use super::playfield::Playfield;
use super::state::Life;
use crate::body::{Blow, Hit};
use crate::config::{Medical, Rules, Treatment};
use crate::entity::PlayerId;
use crate::scoreboard::{Revives, Scoreboard};
use crate::tick::{Context, require};
use secondwind_protocol::{Method, Name, Refusal, Tick};

/// Applies a hit to a body that it cannot kill.
pub(crate) fn wound(
    field: &mut Playfield,
    ctx: &mut Context,
    rules: &Medical,
    id: PlayerId,
    hit: &Hit,
    blow: Blow,
) {
    let player = &mut field.players[id];
    player.vitals.wound(&mut player.health, hit, blow, ctx.now, rules);
    faint_or_wake(field, ctx, rules, id);
}

/// One tick of bleeding, infusions and rest for every body.
pub(crate) fn advance(field: &mut Playfield, ctx: &mut Context) {
    let Some(rules) = ctx.rules().medical() else { return };
    let lives = |player: &Player| player.state().stands() || player.state().down().is_some();
    for id in field.players.present_ids(lives) {
        let player = &mut field.players[id];
        player.vitals.advance(ctx.now, player.health.get(), rules);
        faint_or_wake(field, ctx, rules, id);
    }
}

fn faint_or_wake(field: &mut Playfield, ctx: &mut Context, rules: &Medical, id: PlayerId) {
    let player = &field.players[id];
    match player.state().life() {
        Some(Life::Alive) if player.vitals.is_faint(rules) => {
            let blow = player.vitals.last_blow().cloned().unwrap_or(Blow::NONE);
            cycle::go_down(field, ctx, id, blow);
        }
        Some(Life::Downed(down))
            if player.vitals.can_wake(rules)
                && !player.state().is_doomed(ctx.rules())
                && field.scoreboard.revives_work() =>
        {
            let by = down.medic().and_then(|medic| field.players.named(medic));
            cycle::revive(field, ctx, id, Revival { by, ..Revival::unaided(Method::Woke) });
        }
        _ => {}
    }
}

/// Whether a downed player will wake with nobody's help.
pub(crate) fn will_wake(player: &Player, rules: &Rules) -> bool {
    rules.medical().is_some_and(|rules| player.vitals.is_mending(player.health(), rules))
}

/// When a downed player will wake by rest alone, if that comes before their timer runs out.
pub(crate) fn wakes_at(
    player: &Player,
    scoreboard: &Scoreboard,
    rules: &Rules,
    now: Tick,
) -> Option<Tick> {
    let down = player.state().down().filter(|_| !player.state().is_doomed(rules))?;
    let wakes = player.vitals.wakes_by_rest(now, player.health(), rules.medical()?)?;
    let is_in_time = down.timer().is_none_or(|timer| wakes <= timer.ends);
    let is_allowed = match scoreboard.revives() {
        Revives::On => true,
        Revives::Ending(ends) => wakes <= ends,
        Revives::Off => false,
    };
    (is_in_time && is_allowed).then_some(wakes)
}

/// Under medical rules, what a patient needs first, as a test for the treatment that gives it.
pub(crate) fn triage(patient: &Player, rules: &Rules) -> Option<fn(&Treatment) -> bool> {
    patient.vitals.triage(patient.health(), patient.state().stands(), rules.medical()?)
}

/// Whether a patient's state allows a treatment.
pub(crate) fn check_patient(
    patient: &Player,
    rules: &Rules,
    treatment: &Treatment,
) -> Result<(), Refusal> {
    let is_down = patient.state().down().is_some();
    let Some(rules) = rules.medical() else {
        let has_no_pool = patient.state().down().is_some_and(|down| down.pool().is_none());
        require(!has_no_pool, Refusal::Downed)?;
        let helps = treatment.heal.get() > 0.0 || !treatment.effects.is_empty();
        return require(helps, Refusal::NotAllowed);
    };
    let is_dose = treatment.resilience.is_some();
    if is_dose {
        require(is_down, Refusal::NotDowned)?;
        require(patient.vitals.bleeding() <= 0.0, Refusal::Bleeding)?;
        require(patient.health() >= rules.weak_health.get(), Refusal::TooWeak)?;
        require(!patient.vitals.is_dosed(), Refusal::DoseActive)?;
    }
    Ok(())
}

pub(crate) fn treat(
    patient: &mut Player,
    ctx: &mut Context,
    by: (PlayerId, Name),
    treatment: &Treatment,
) {
    // A treatment that the patient did not need takes the revive from nobody.
    let is_needed = triage(patient, ctx.rules()).is_some_and(|needs| needs(treatment));
    let can_wake = treatment.blood.is_some() || treatment.resilience.is_some();
    if let Some(down) = patient.down_mut()
        && (is_needed || (can_wake && down.medic().is_none()))
    {
        down.set_medic(by.1.clone());
    }
    patient.vitals.dress_worst_wound(treatment);
    if ctx.rules().medical().is_some() {
        patient.vitals.infuse(treatment);
    }
    patient.effects.give(&treatment.effects, ctx.now, None);
    patient.heal(ctx, treatment.heal.get(), Some(by));
}

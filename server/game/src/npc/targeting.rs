//! Whom an NPC goes after: a target must pass every filter of its kind.

use super::hook_caller::HookCaller;
use super::mind::Mind;
use super::npcs::Npcs;
use super::record::Npc;
use crate::config::{Attitude, Filter, NpcKind, Rules};
use crate::entity::{NpcId, PlayerId};
use crate::hook::{Decision, Topic};
use crate::life::{Player, Players, Playfield, interrupt};
use crate::tick::{Audience, Context};
use crate::world::Terrain;
use secondwind_protocol::{
    Event, Interruption, TICKS_PER_SECOND, TargetLoss, Tick, Ticks, movement, sight,
};

/// An NPC with no target looks for one once in this many ticks.
const LOOK_EVERY: u64 = 4;

/// The most candidate targets that are put to the hooks each time that an NPC looks around.
const MOST_PUT_FORWARD: usize = 8;

/// An NPC withdraws for at least this long after it was last threatened.
const WITHDRAW_TIME: Ticks = Ticks(5 * TICKS_PER_SECOND);
/// An NPC withdraws this much farther than the threat's distance, from which it was hurt.
const WITHDRAW_MARGIN: f64 = 8.0;

/// Noticing a player takes more than keeping track of one.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Acquire,
    Keep,
}

/// What one NPC can perceive.
struct Senses<'a> {
    npc: &'a Npc,
    kind: &'a NpcKind,
    terrain: &'a Terrain,
    rules: &'a Rules,
}

/// Checks a held target again, or now and then looks for one.
pub(super) fn review(
    npcs: &mut Npcs,
    field: &mut Playfield,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    id: NpcId,
    kind: &NpcKind,
) {
    let npc = &mut npcs.table[id];
    let looks = (ctx.now.0 + u64::from(npc.id().entity().0)).is_multiple_of(LOOK_EVERY);
    if looks {
        npc.given_up.review(&field.players, &field.terrain, ctx.now);
    }
    let senses = Senses { npc, kind, terrain: &field.terrain, rules: ctx.rules() };
    if let Some(target) = npc.target() {
        let patience = kind.patience_seconds.nonzero();
        if let Some(reason) = senses.reason_to_lose(&field.players[target]) {
            interrupt::stop(field, ctx, npc.id().into(), Interruption::Moot);
            lose(npc, kind, &field.players[target], ctx, reason);
        } else if patience.is_some_and(|patience| npc.route.blocked_for() >= patience)
            || npc.route.is_urgent_and_hopeless()
        {
            give_up(npc, kind, &field.players[target], &field.terrain, ctx);
        }
    } else if looks {
        let most = if hooks.wants(Topic::Target) { MOST_PUT_FORWARD } else { 1 };
        let noticed: Vec<PlayerId> = senses.noticed(&field.players).take(most).collect();
        for player in noticed {
            if go_after(npcs, field, ctx, hooks, id, player) {
                break;
            }
        }
    }
}

/// Has an NPC hunt a player, or another whom a hook names. Returns whether it does.
fn go_after(
    npcs: &mut Npcs,
    field: &Playfield,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    id: NpcId,
    player: PlayerId,
) -> bool {
    let mut target = &field.players[player];
    if hooks.wants(Topic::Target) {
        let npc = &npcs.table[id];
        let asked = Decision::Target { npc: npc.label(), player: target.name().clone() };
        let Ok(Decision::Target { player, .. }) = hooks.ask(field, npcs, ctx, asked) else {
            return false;
        };
        let senses =
            Senses { npc, kind: npc.kind(ctx.config), terrain: &field.terrain, rules: ctx.rules() };
        match field.players.named(&player).map(|named| &field.players[named]) {
            Some(named) if named.id() == target.id() => {}
            Some(named) if senses.reason_to_lose(named).is_none() => target = named,
            _ => return false,
        }
    }
    let npc = &mut npcs.table[id];
    if npc.target() != Some(target.id()) {
        acquire(npc, target, ctx);
    }
    true
}

/// A hit makes an NPC go after its attacker, seen or not, or else get away from them.
pub(super) fn react_to_hit(
    npcs: &mut Npcs,
    field: &Playfield,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    id: NpcId,
    attacker: PlayerId,
) {
    let Playfield { players, terrain, .. } = field;
    let (npc, attacker) = (&mut npcs.table[id], &players[attacker]);
    let kind = npc.kind(ctx.config);
    // Under fire it does not wait out its patience. One that shoots may yet get in range, though.
    let is_pressed = kind.patience_seconds.nonzero().is_some() && !kind.is_ranged();
    if is_pressed
        && npc.route.has_no_way()
        && let Some(target) = npc.target()
    {
        give_up(npc, kind, &players[target], terrain, ctx);
    }

    let senses = Senses { npc, kind, terrain, rules: ctx.rules() };
    // Two players who took turns could otherwise keep it from learning that it can reach neither.
    let is_finding_out = is_pressed && npc.route.is_unsure() && !senses.could_attack(attacker);
    let may_chase = senses.reason_to_lose(attacker).is_none() && !senses.has_given_up(attacker);
    let must_flee = senses.cannot_answer(attacker) || kind.attitude == Attitude::Passive;
    match npc.target() {
        Some(target) if target == attacker.id() || is_finding_out => {}
        _ if may_chase => {
            go_after(npcs, field, ctx, hooks, id, attacker.id());
        }
        // The NPC has another target, or its attacker is no longer standing.
        Some(_) => {}
        None if !attacker.state().stands() => {}
        None if must_flee => withdraw(npc, kind, attacker, ctx.now),
        None => {
            // The attacker is beyond its range, so it goes to where the hit came from.
            let seconds = npc.pos().distance(attacker.pos()) / kind.speed.get().max(1.0);
            let until = ctx.now + Ticks::from_seconds(seconds) + kind.search_seconds.ticks();
            npc.change_mind(Mind::Search { at: attacker.pos(), until });
        }
    }
    let npc = &mut npcs.table[id];
    if is_pressed && npc.target().is_some() {
        npc.route.make_urgent();
    }
}

/// Whether an NPC takes no damage from a player, because it has found no way to fight back.
pub(crate) fn evades(npc: &Npc, attacker: &Player, terrain: &Terrain, ctx: &Context) -> bool {
    let kind = npc.kind(ctx.config);
    if !kind.evades {
        return false;
    }
    let senses = Senses { npc, kind, terrain, rules: ctx.rules() };
    if npc.target() == Some(attacker.id()) {
        return !kind.is_ranged() && npc.route.has_no_way() && !senses.could_attack(attacker);
    }
    // The first hit from beyond its leash lands, since that is what makes it withdraw.
    let has_withdrawn = matches!(npc.mind, Mind::Withdraw { .. });
    senses.has_given_up(attacker) || (has_withdrawn && senses.cannot_answer(attacker))
}

/// Drops a target that the NPC finds no path to. While withdrawing, it may notice another.
fn give_up(npc: &mut Npc, kind: &NpcKind, target: &Player, terrain: &Terrain, ctx: &mut Context) {
    lose(npc, kind, target, ctx, TargetLoss::OutOfRange);
    npc.given_up.add(target, terrain, ctx.now);
    withdraw(npc, kind, target, ctx.now);
}

fn withdraw(npc: &mut Npc, kind: &NpcKind, threat: &Player, now: Tick) {
    let from = threat.pos();
    let distance = kind.tracking_range.get().max(npc.pos().distance(from) + WITHDRAW_MARGIN);
    npc.change_mind(Mind::Withdraw { from, distance, until: now + WITHDRAW_TIME });
}

/// Every NPC that hunts a player lets go, because that player is about to be deleted.
pub(crate) fn forget(npcs: &mut Npcs, player: &Player, ctx: &mut Context) {
    for id in npcs.ids(|npc| npc.target() == Some(player.id())) {
        let npc = &mut npcs.table[id];
        lose(npc, npc.kind(ctx.config), player, ctx, TargetLoss::Gone);
    }
}

/// Whether this kind executes the downed under the rules in force.
pub(crate) fn finishes(kind: &NpcKind, rules: &Rules) -> bool {
    kind.finisher && rules.npcs_may_finish()
}

fn acquire(npc: &mut Npc, target: &Player, ctx: &mut Context) {
    npc.change_mind(Mind::Hunt { target: target.id(), last_seen: target.pos() });
    let event = Event::TargetAcquired { npc: npc.label(), player: target.name().clone() };
    ctx.tell(Audience::Parties(Some(target.id().entity()), None), event);
}

fn lose(npc: &mut Npc, kind: &NpcKind, target: &Player, ctx: &mut Context, reason: TargetLoss) {
    let next = match npc.mind {
        Mind::Hunt { last_seen, .. } if reason != TargetLoss::Leash => {
            Mind::Search { at: last_seen, until: ctx.now + kind.search_seconds.ticks() }
        }
        _ => Mind::Return,
    };
    npc.change_mind(next);
    let event = Event::TargetLost { npc: npc.label(), player: target.name().clone(), reason };
    ctx.tell(Audience::Parties(Some(target.id().entity()), None), event);
}

impl Senses<'_> {
    fn notice_range(&self) -> f64 {
        self.kind.sight_range.get().max(self.kind.sense_range.get())
    }

    /// The nearest come first.
    fn noticed(&self, players: &Players) -> impl Iterator<Item = PlayerId> {
        let mut near: Vec<_> = players.ids_near(self.npc.pos(), self.notice_range()).collect();
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let nearest_first = near.into_iter().map(|(_, id)| &players[id]);
        let noticed = nearest_first.filter(|player| {
            self.failed_filter(player, Purpose::Acquire).is_none() && !self.has_given_up(player)
        });
        noticed.map(Player::id)
    }

    fn could_attack(&self, player: &Player) -> bool {
        self.terrain.check_range(self.npc.pos(), player.pos(), self.kind.attack_range()).is_ok()
    }

    fn has_given_up(&self, player: &Player) -> bool {
        self.npc.given_up.has(player.id()) && !self.could_attack(player)
    }

    /// Whether a player is where it cannot go, or may not.
    fn cannot_answer(&self, player: &Player) -> bool {
        let is_leashed = self.kind.filters.contains(&Filter::Leash);
        self.has_given_up(player)
            || (is_leashed && !self.passes(Filter::Leash, player, Purpose::Keep))
    }

    fn reason_to_lose(&self, target: &Player) -> Option<TargetLoss> {
        if !target.state().is_present() {
            return Some(TargetLoss::Gone);
        }
        Some(match self.failed_filter(target, Purpose::Keep)? {
            Filter::Range => TargetLoss::OutOfRange,
            Filter::Leash => TargetLoss::Leash,
            Filter::LifeState => TargetLoss::LifeState,
            Filter::Attitude | Filter::ViewCone | Filter::LineOfSight => TargetLoss::Gone,
        })
    }

    fn failed_filter(&self, player: &Player, purpose: Purpose) -> Option<Filter> {
        let mut filters = self.kind.filters.iter().copied();
        let failed = filters.find(|&filter| !self.passes(filter, player, purpose));
        // Whatever a kind lists, there is nothing to go after without a body.
        failed.or((!player.state().has_body()).then_some(Filter::LifeState))
    }

    fn passes(&self, filter: Filter, player: &Player, purpose: Purpose) -> bool {
        let Self { npc, kind, terrain, rules } = *self;
        let toward = player.pos() - npc.pos();
        match (filter, purpose) {
            (Filter::Attitude, Purpose::Acquire) => kind.attitude == Attitude::Hostile,
            (Filter::Attitude, Purpose::Keep) => kind.attitude != Attitude::Passive,
            (Filter::Range, Purpose::Acquire) => toward.length() <= self.notice_range(),
            (Filter::Range, Purpose::Keep) => toward.length() <= kind.tracking_range.get(),
            (Filter::Leash, _) => player.pos().distance(npc.home) <= kind.leash.get(),
            (Filter::LifeState, _) => {
                let wants_the_downed = rules.down.targetable || finishes(kind, rules);
                player.state().stands() || (wants_the_downed && player.state().down().is_some())
            }
            (Filter::ViewCone, Purpose::Acquire) => {
                let facing = movement::direction_of(npc.body.facing());
                let ahead = facing.dot(toward.with_y(0.0).normalize_or_zero());
                toward.length() <= kind.sense_range.get()
                    || ahead >= libm::cos(kind.view_degrees.get().to_radians() / 2.0)
            }
            (Filter::LineOfSight, Purpose::Acquire) => {
                sight::sees(terrain, npc.pos(), player.pos())
            }
            (Filter::ViewCone | Filter::LineOfSight, Purpose::Keep) => true,
        }
    }
}

//! The parts of a game, and the order in which a tick changes them.

mod fingerprint;
mod foresight;
mod hooking;
mod saving;
mod showing;
#[cfg(test)]
mod tests;

pub use fingerprint::Fingerprint;

use crate::action::{complete, items, movement, request};
use crate::combat::{Bodies, Combat, attack, damage, danger, effects, flight};
use crate::config::WorldConfig;
use crate::entity::{Ids, PlayerId};
use crate::hook::{HookSet, Hooks, Memory, Namesakes};
use crate::life::{Playfield, medical, presence, timers};
use crate::npc::{self, Npcs};
use crate::save::v1;
use crate::tick::{Audience, Context, Order, Orders, Outbox, Report};
use crate::{admin, round};
use foresight::Foresight;
use hooking::{Damage, settle};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind_protocol::{Event, Name, Tick};
use std::sync::Arc;

/// How often columns that nothing reads are dropped, in ticks.
const UNLOAD_EVERY: u64 = 100;

/// A running game. A clone plays on by itself, and just as this one would.
#[derive(Clone, Debug)]
pub struct Game {
    config: Arc<WorldConfig>,
    now: Tick,
    ids: Ids,
    outbox: Outbox,
    field: Playfield,
    npcs: Npcs,
    combat: Combat,
    hooks: HookSet,
    foresight: Foresight,
    /// The seed in the world's file, if a reset has put another in its place.
    replaced_seed: Option<u64>,
    /// The seed of this game's own dice. Without one, the world's `seed` throws them.
    dice: Option<u64>,
    /// The `placed` row as it was last saved.
    saved_placed: Option<v1::Placed>,
    /// The people who were online in the save that the game was restored from.
    cut_off: Vec<Name>,
}

impl Game {
    /// A fresh game of a world that has passed [`WorldConfig::validate`].
    pub fn new(config: Arc<WorldConfig>) -> Self {
        let mut game = Self {
            now: Tick(0),
            ids: Ids::default(),
            outbox: Outbox::default(),
            field: Playfield::new(config.clone()),
            npcs: Npcs::default(),
            combat: Combat::new(Pcg32::seed_from_u64(config.seed.bits())),
            hooks: HookSet::new(Memory::default()),
            foresight: Foresight::default(),
            replaced_seed: None,
            dice: None,
            saved_placed: None,
            cut_off: Vec::new(),
            config,
        };
        let (field, npcs, _, _, mut ctx) = game.parts_mut();
        round::cycle::populate(field, npcs, &mut ctx);
        game
    }

    /// Gives the game dice of its own, unless it has some. They decide where shots land, what
    /// hooks draw, and the rings of the rounds that start from now on.
    pub fn give_dice(&mut self, seed: u64) {
        if self.dice.is_none() {
            self.dice = Some(seed);
            self.combat.reseed(Pcg32::seed_from_u64(seed));
        }
    }

    /// Gives the game these hooks, in place of any that it had. They are called in this order.
    pub fn set_hooks(&mut self, hooks: Vec<Arc<dyn Hooks>>) {
        self.hooks.replace(hooks);
        self.foresight.forget_trials();
    }

    /// Runs one tick. `ended` is told as each phase ends, for a caller that has a clock.
    ///
    /// The order settles every race. A revive beats a finisher or a bleed-out on the same tick, a
    /// rescuer who is downed on that tick revives nobody, and the round is judged on what is left.
    /// Hits land together, and in any other phase the lower id goes first. After each, the hooks hear of it and act.
    pub fn tick(&mut self, orders: &Orders, mut ended: impl FnMut(&'static str)) -> Report {
        self.now.0 += 1;
        self.outbox.begin_tick();
        self.field.players.begin_tick();
        self.field.npc_places = self.npcs.places();
        self.hooks.begin_tick(self.dice.unwrap_or(self.config.seed.bits()), self.now);
        self.obey(&orders.admin);
        let mut foresight = std::mem::take(&mut self.foresight);
        let (field, npcs, combat, hooks, ref mut ctx) = self.parts_mut();
        presence::kill_downed_leavers(field, ctx);
        round::bots::stand_in(field, ctx);
        hooking::tick(hooks, field, npcs, ctx);
        settle(hooks, field, npcs, combat, ctx, Damage::ToCome);
        ended("admin");

        let Playfield { players, actions, terrain, .. } = field;
        combat.add_hits(movement::move_players(players, actions, terrain, ctx, &orders.moves));
        let giving_up = request::take_all(field, combat, npcs, ctx, hooks, orders);
        combat.add_hits(round::ring::close(&field.players, &field.scoreboard, ctx));
        items::pick_up(&mut field.players, &mut field.ground, &field.terrain, ctx);
        settle(hooks, field, npcs, combat, ctx, Damage::ToCome);
        ended("players");

        let (attacks, hazard_hits) = npc::run(npcs, field, ctx, hooks);
        attack::by_npcs(combat, Bodies::new(&field.players, npcs), ctx, attacks);
        combat.add_hits(hazard_hits);
        settle(hooks, field, npcs, combat, ctx, Damage::ToCome);
        ended("npcs");

        flight::fly(combat, field, npcs, ctx);
        effects::change_health(combat, field, npcs, ctx);
        damage::deal(combat, field, npcs, ctx, hooks);
        medical::advance(field, ctx);
        settle(hooks, field, npcs, combat, ctx, Damage::Dealt);
        ended("damage");

        complete::complete_due(field, npcs, combat.history(), ctx);
        timers::give_up(field, ctx, &giving_up);
        timers::expire(field, ctx);
        round::duel::run(field, ctx);
        timers::respawn_due(field, ctx);
        settle(hooks, field, npcs, combat, ctx, Damage::Dealt);
        ended("life");

        round::cycle::judge(field, npcs, combat, ctx, hooks);
        settle(hooks, field, npcs, combat, ctx, Damage::Dealt);
        for id in field.players.take_removed_bots() {
            forget(field, npcs, combat, ctx, id);
        }
        effects::review(field, npcs, ctx);
        npcs.stagger_interrupted(&mut field.actions, ctx);
        combat.record_history(ctx.rules(), Bodies::new(&field.players, npcs));
        if ctx.now.0.is_multiple_of(UNLOAD_EVERY) {
            field.terrain.unload_unused();
        }
        let terrain = field.terrain.take_changes();
        foresight.update(hooks, field, npcs, combat, ctx);
        hooking::end_tick(hooks, field, npcs, ctx);
        self.foresight = foresight;
        ended("round");

        let script_failures = self.hooks.failures_this_tick();
        Report { terrain, script_failures, ..self.outbox.take_report() }
    }

    /// Carries out joins, leaves and commands, and answers each command.
    fn obey(&mut self, orders: &[Order]) {
        let (field, npcs, combat, _, ref mut ctx) = self.parts_mut();
        for order in orders {
            match order {
                Order::Join(name) => presence::join(field, ctx, name, None),
                Order::JoinTeam(name, team) => presence::join(field, ctx, name, Some(team)),
                Order::HoldLobby(name) => field.scoreboard.hold_lobbies_for(name.clone()),
                Order::Leave(name) => {
                    if let Some(id) = field.players.named(name) {
                        danger::note_danger(&mut field.players, npcs, ctx, id);
                        presence::leave(field, ctx, id);
                    }
                }
                Order::Disconnected { player, reason, text } => {
                    let (player, reason, text) = (player.clone(), reason.clone(), text.clone());
                    ctx.tell(Audience::OPERATORS, Event::Disconnected { player, reason, text });
                }
                Order::Expel(name) => {
                    if let Some(id) = field.players.named(name) {
                        presence::expel(field, ctx, id);
                    }
                }
                Order::Forget(name) => {
                    if let Some(id) = field.players.named(name) {
                        forget(field, npcs, combat, ctx, id);
                    }
                }
                Order::Command(command) => {
                    let (namesakes, id) = (Namesakes::default(), Some(ctx.next_reply()));
                    let reply = admin::run(field, npcs, combat, ctx, command, &namesakes, id);
                    ctx.reply(reply);
                }
            }
        }
    }

    /// Borrows the parts separately, so that a function gets only the parts that it may change.
    fn parts_mut(&mut self) -> (&mut Playfield, &mut Npcs, &mut Combat, &mut HookSet, Context<'_>) {
        let mut ctx =
            Context::new(&self.config, self.now, self.dice, &mut self.ids, &mut self.outbox);
        ctx.set_counting(!self.field.scoreboard.is_over());
        (&mut self.field, &mut self.npcs, &mut self.combat, &mut self.hooks, ctx)
    }
}

/// Deletes a player, once every part has let go of them.
fn forget(
    field: &mut Playfield,
    npcs: &mut Npcs,
    combat: &mut Combat,
    ctx: &mut Context,
    id: PlayerId,
) {
    npc::forget(npcs, &field.players[id], ctx);
    combat.forget(id.into());
    presence::forget(field, ctx, id);
}

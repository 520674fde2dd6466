//! All that the game keeps about one player.

mod bot;
mod moving;
mod row;
pub(super) mod transition;

pub use bot::Bot;
pub(crate) use bot::Role;
pub(crate) use moving::Moving;

use super::down::Down;
use super::state::{Life, State};
use crate::body::{Attacker, Body, Effects, HitPoints, Inventory, LateInputs, Side, Vitals};
use crate::config::{Cast, EffectTimes, INVULNERABLE, Rules, WorldConfig};
use crate::entity::{BodyId, PlayerId};
use crate::tick::{Audience, Context, Stats, add_one, require};
use glam::DVec3;
use secondwind_protocol::bot::Goal;
use secondwind_protocol::hud::Score;
use secondwind_protocol::{BlockPos, Event, Name, PlayerOption, Refusal, Tick, Ticks};
use std::collections::BTreeSet;

/// The team of a player who has been given no other.
pub(crate) const DEFAULT_TEAM: &str = "players";

#[derive(Clone, Debug)]
pub(crate) struct Player {
    id: PlayerId,
    name: Name,
    /// Private to this folder, so that only `transition.rs` can replace the state.
    state: State,
    /// A class that the player chose or an operator gave, in place of `player.class`.
    class: Option<Name>,
    options: BTreeSet<PlayerOption>,
    choices: Choices,
    /// How the server plays them, if it does.
    pub(super) bot: Option<Box<Bot>>,
    /// Whether they had a place in their last round, which puts them later in line for the next.
    pub(super) had_place: bool,
    stats: Stats,
    /// The number of the latest teleport.
    teleport: u32,
    late_inputs: LateInputs,
    /// Whether the last input asked for a move that the downed may not make.
    straining: bool,
    /// When their chat or ping was last passed on.
    last_heard: Tick,
    /// Each timed action that the player abandons moves this tick further into the future.
    pub(super) restart_debt: Tick,

    pub(super) team: Name,
    pub(super) body: Body,
    pub(super) health: HitPoints,
    pub(super) vitals: Vitals,
    pub(super) inventory: Inventory,
    pub(super) effects: Effects,
    pub(super) timers: Timers,
    pub(super) this_life: ThisLife,
    pub(super) this_round: ThisRound,
}

/// What a player has asked for or been given. Only the team outlasts their connection, and is saved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    /// Whether they are ready for the next round to start.
    pub ready: bool,
    pub team: Option<Name>,
    /// Whether a ticket or an operator named that team, so that they cannot choose another.
    pub is_team_given: bool,
    /// Whether they want their team's bots to stay with them.
    pub leads: bool,
    /// The line of text on their HUD.
    pub line: Option<String>,
}

impl Choices {
    pub fn give_team(&mut self, team: Name) {
        self.is_team_given = true;
        self.team = Some(team);
    }

    fn forget_connection(&mut self) {
        *self =
            Self { team: self.team.take(), is_team_given: self.is_team_given, ..Self::default() };
    }

    pub fn given_team(&self) -> Option<&Name> {
        self.team.as_ref().filter(|_| self.is_team_given)
    }
}

/// Timers on a body. Death clears them all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timers {
    pub attack_ready: Tick,
    pub cast_ready: Tick,
    /// Until when their last fight keeps their body in the world, should they leave.
    pub fight_until: Tick,
    /// When a revive's health arrives, and what it raises health to.
    pub heal: Option<(Tick, f64)>,
    /// Who else last hurt them, and until when that earns the credit for a down or a death.
    pub last_attacker: Option<(Tick, Name)>,
}

/// State that a respawn resets.
#[derive(Clone, Debug, Default)]
pub(super) struct ThisLife {
    pub downs: u32,
    pub second_chances_used: u32,
}

/// State that a new round resets.
#[derive(Clone, Debug, Default)]
pub(super) struct ThisRound {
    pub self_revives_used: u32,
    pub points: u32,
    pub score: Score,
    pub duelled: bool,
    /// How much of `admission.reserve_seconds` their earlier absences have used.
    pub offline: Ticks,
}

// Identity.
impl Player {
    /// Someone who has an account, but no body yet.
    pub(super) fn new(id: PlayerId, name: Name, config: &WorldConfig) -> Self {
        Self {
            id,
            name,
            state: State::Absent,
            class: None,
            options: BTreeSet::new(),
            choices: Choices::default(),
            bot: None,
            had_place: false,
            stats: Stats::default(),
            teleport: 0,
            late_inputs: LateInputs::default(),
            straining: false,
            last_heard: Tick(0),
            restart_debt: Tick(0),
            team: DEFAULT_TEAM.into(),
            body: Body::at(config.spawn.get()),
            health: HitPoints::default(),
            vitals: Vitals::default(),
            inventory: Inventory::default(),
            effects: Effects::default(),
            timers: Timers::default(),
            this_life: ThisLife::default(),
            this_round: ThisRound::default(),
        }
    }

    pub fn id(&self) -> PlayerId {
        self.id
    }

    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn team(&self) -> &Name {
        &self.team
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn class<'a>(&'a self, rules: &'a Rules) -> Option<&'a Name> {
        self.class.as_ref().or(rules.player.class.get().map(|class| class.get()))
    }

    pub fn set_class(&mut self, class: Name) {
        self.class = Some(class);
    }

    /// The ranged revive of the player's class, if it has one.
    pub fn cast<'a>(&self, config: &'a WorldConfig) -> Option<&'a Cast> {
        config.classes.get(&**self.class(&config.rules)?)?.revive.as_ref()
    }

    /// The options that they have chosen, where the rules allow any.
    pub fn options(&self, rules: &Rules) -> impl Iterator<Item = PlayerOption> {
        self.options.iter().copied().filter(|_| rules.accessibility.allowed)
    }

    pub fn has_option(&self, option: PlayerOption, rules: &Rules) -> bool {
        self.options(rules).any(|chosen| chosen == option)
    }

    pub fn set_option(&mut self, option: PlayerOption, on: bool) {
        if on {
            self.options.insert(option);
        } else {
            self.options.remove(&option);
        }
    }

    pub fn choices(&self) -> &Choices {
        &self.choices
    }

    pub fn choices_mut(&mut self) -> &mut Choices {
        &mut self.choices
    }

    /// How the server plays them, while it does.
    pub fn bot(&self) -> Option<&Bot> {
        self.bot.as_deref().filter(|_| self.state.is_online())
    }

    /// Whether they are a bot that has been removed, and has yet to be deleted.
    pub(crate) fn is_removed_bot(&self) -> bool {
        self.bot.is_some() && !self.state.is_online()
    }

    /// Does nothing to a person.
    pub fn set_goal(&mut self, goal: Option<Goal>) {
        if let Some(bot) = &mut self.bot {
            bot.goal = goal;
        }
    }

    /// Whether the lobby need not wait for them, as it never does for a bot.
    pub fn is_ready(&self) -> bool {
        self.choices.ready || self.bot.is_some()
    }

    /// The lowest gets a place first: people before bots, and then whoever had none last round.
    pub fn place_in_line(&self) -> impl Ord + use<> {
        (self.bot.is_some(), self.had_place)
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Adds an event that concerns them to their totals.
    pub fn count(&mut self, ctx: &Context, event: &Event) {
        if ctx.is_counting() {
            self.stats.count(event);
        }
    }

    pub fn last_heard(&self) -> Tick {
        self.last_heard
    }

    pub fn note_heard(&mut self, now: Tick) {
        self.last_heard = now;
    }

    /// Them, and whose side they are on, as they make an attack now.
    pub fn as_attacker(&self) -> Attacker {
        let side = match self.state.opponent() {
            Some(opponent) => Side::Duel(opponent),
            None => Side::Team(self.team.clone()),
        };
        Attacker { id: self.id.into(), label: self.name.clone(), side, effects: EffectTimes::new() }
    }

    /// Tells their team of an event, and whoever else had a part in it.
    pub fn tell_team(&self, ctx: &mut Context, other: Option<BodyId>, event: Event) {
        ctx.tell(Audience::Team(self.team.clone(), other.map(BodyId::entity)), event);
    }

    /// Says something to them alone, unless there is nothing to say.
    pub fn tell(&self, ctx: &mut Context, text: String) {
        if !text.is_empty() {
            let event = Event::Told { player: self.name.clone(), text };
            ctx.tell(Audience::Parties(Some(self.id.entity()), None), event);
        }
    }

    /// Tells them alone why something was refused.
    pub fn refuse(&self, ctx: &mut Context, action: &str, reason: Refusal) {
        let event = Event::Refused { player: self.name.clone(), action: action.to_owned(), reason };
        ctx.tell(Audience::Parties(Some(self.id.entity()), None), event);
    }
}

// The body.
impl Player {
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// The player's body, if others can see and hit it. Limbo is out of the world.
    pub fn body_in_world(&self) -> Option<&Body> {
        (self.state.has_body() && !self.state.in_limbo()).then_some(&self.body)
    }

    pub fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    pub fn pos(&self) -> DVec3 {
        self.body.pos()
    }

    /// Where someone must go to help them.
    pub fn rescue_point(&self) -> DVec3 {
        self.state.down().and_then(Down::grave).unwrap_or(self.pos())
    }

    /// The cell of their gravestone, while they have one.
    pub fn stone(&self) -> Option<BlockPos> {
        self.state.down()?.stone()
    }

    pub fn teleport_number(&self) -> u32 {
        self.teleport
    }

    /// Moves the body at once. Inputs that the client made before hearing of it are dropped.
    pub fn teleport_to(&mut self, pos: DVec3) {
        self.body.teleport(pos);
        self.late_inputs = LateInputs::default();
        self.teleport = self.teleport.wrapping_add(1);
    }

    pub fn late_inputs_mut(&mut self) -> &mut LateInputs {
        &mut self.late_inputs
    }

    /// Notes whether an input asks for more than the downed may do. Returns whether that is new.
    pub fn set_straining(&mut self, straining: bool) -> bool {
        let was_straining = std::mem::replace(&mut self.straining, straining);
        straining && !was_straining
    }

    /// Whether they are on their feet to act, and no effect stops them.
    pub fn check_able(&self, config: &WorldConfig) -> Result<(), Refusal> {
        self.check_standing()?;
        require(self.effects.can_act(config), Refusal::Helpless)
    }

    pub fn check_standing(&self) -> Result<(), Refusal> {
        match self.state.life() {
            Some(Life::Alive) => Ok(()),
            Some(Life::Downed(_)) => Err(Refusal::Downed),
            Some(Life::Dead(_)) | None => Err(Refusal::Dead),
        }
    }

    /// The player's down, to change its fields. Only a transition can end a down.
    pub fn down_mut(&mut self) -> Option<&mut Down> {
        self.state.open_down_mut()
    }

    pub fn health(&self) -> f64 {
        self.health.get()
    }

    /// Takes a hit that is not lethal.
    pub fn lose_health(&mut self, amount: f64) {
        self.health.lose(amount);
    }

    /// A lethal hit that does not kill leaves them with one point.
    pub fn survive_lethal_hit(&mut self) {
        self.health = HitPoints::new(1.0);
    }

    /// Adds to health, up to full. For the downed that is their pool, unless they keep their health.
    /// Returns whether they gained any.
    pub fn heal(&mut self, ctx: &mut Context, amount: f64, by: Option<(PlayerId, Name)>) -> bool {
        let rules = ctx.rules();
        let gain = match self.state.open_down_mut() {
            Some(down) if !rules.downed_keep_health() => {
                down.refill_pool(amount, rules.down.health.get())
            }
            _ => self.health.raise_to(self.health() + amount, rules.player.health.get()),
        };
        self.tell_of_healing(ctx, gain, by);
        gain.is_some()
    }

    /// The player's health once a revive's delayed healing has arrived.
    pub fn health_to_come(&self) -> f64 {
        self.timers.heal.map_or(self.health(), |(_, level)| level.max(self.health()))
    }

    /// Sets health at once, to no more than full, in place of any that is still to arrive.
    pub fn set_health(&mut self, ctx: &mut Context, level: f64) {
        self.timers.heal = None;
        self.raise_health(ctx, level, None);
        self.health = HitPoints::new(self.health().min(level));
    }

    /// Raises health to `level`, or to full if that is less. It never lowers it.
    pub(super) fn raise_health(
        &mut self,
        ctx: &mut Context,
        level: f64,
        by: Option<(PlayerId, Name)>,
    ) {
        let gain = self.health.raise_to(level, ctx.rules().player.health.get());
        self.tell_of_healing(ctx, gain, by);
    }

    fn tell_of_healing(&self, ctx: &mut Context, gain: Option<f64>, by: Option<(PlayerId, Name)>) {
        let Some(amount) = gain else { return };
        let (healer, by) = by.unzip();
        let audience = Audience::Parties(Some(self.id.entity()), healer.map(PlayerId::entity));
        ctx.tell(audience, Event::Healed { target: self.name.clone(), amount, by });
    }

    pub fn vitals(&self) -> &Vitals {
        &self.vitals
    }

    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    pub fn inventory_mut(&mut self) -> &mut Inventory {
        &mut self.inventory
    }
}

// Timers and charges.
impl Player {
    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    pub fn effects_mut(&mut self) -> &mut Effects {
        &mut self.effects
    }

    pub fn timers(&self) -> &Timers {
        &self.timers
    }

    pub fn start_attack_cooldown(&mut self, until: Tick) {
        self.timers.attack_ready = until;
    }

    pub fn start_cast_cooldown(&mut self, until: Tick) {
        self.timers.cast_ready = until;
    }

    /// Notes that the player dealt or took a hit, or is in danger. Hits on an offline player's body
    /// do not keep it in the world for longer.
    pub fn note_fight(&mut self, ctx: &Context) {
        if let Some(stay) = ctx.rules().combat.logout_seconds.nonzero()
            && self.state.is_online()
        {
            self.timers.fight_until = ctx.now + stay;
        }
    }

    /// A revive protects a player only until they attack or start an execution.
    pub fn end_invulnerability(&mut self) {
        self.effects.set(INVULNERABLE, Tick(0), Ticks::ZERO);
    }

    /// Lets the player's body leave the world as if there had been no fight.
    pub fn end_fight(&mut self) {
        self.timers.fight_until = Tick(0);
    }

    /// Ends their fight at most `longest` after its last hit.
    pub(super) fn shorten_fight(&mut self, rules: &Rules, longest: Ticks) {
        let excess = rules.combat.logout_seconds.ticks().0.saturating_sub(longest.0);
        self.timers.fight_until.0 = self.timers.fight_until.0.saturating_sub(excess.into());
    }

    /// When they lose their place in a round, if they hold one and are offline.
    pub fn reservation_ends(&self, rules: &Rules) -> Option<Tick> {
        let left =
            rules.admission.reserve_seconds.ticks().0.saturating_sub(self.this_round.offline.0);
        Some((self.state.offline_since()? + Ticks(left)).max(self.timers.fight_until))
    }

    pub fn self_revives_left(&self, rules: &Rules) -> u32 {
        rules.self_revive.charges.get().saturating_sub(self.this_round.self_revives_used)
    }

    pub fn spend_self_revive(&mut self) {
        add_one(&mut self.this_round.self_revives_used);
    }

    pub fn second_chances_left(&self, rules: &Rules) -> u32 {
        rules.second_chance.charges.get().saturating_sub(self.this_life.second_chances_used)
    }

    pub fn spend_second_chance(&mut self) {
        add_one(&mut self.this_life.second_chances_used);
    }

    /// How often they have gone down in this life.
    pub fn downs_this_life(&self) -> u32 {
        self.this_life.downs
    }

    pub fn set_downs_this_life(&mut self, downs: u32) {
        self.this_life.downs = downs;
    }

    /// Whether `down.max_per_life` allows them another down.
    pub fn has_downs_left(&self, rules: &Rules) -> bool {
        let most = rules.down.max_per_life.get();
        most == 0 || self.this_life.downs < most
    }

    pub fn points(&self) -> u32 {
        self.this_round.points
    }

    pub fn score(&self) -> Score {
        self.this_round.score
    }

    pub(super) fn add_points(&mut self, points: u32) {
        self.this_round.points = self.this_round.points.saturating_add(points);
    }

    /// Puts every timer that was running at `since` back by the time spent out of the world.
    fn postpone(&mut self, since: Tick, by: Ticks) {
        let postpone = |ends: &mut Tick| {
            if *ends > since {
                *ends = *ends + by;
            }
        };
        // Every field is named, so that a new timer cannot be forgotten here.
        let Timers { attack_ready, cast_ready, fight_until, heal, last_attacker } =
            &mut self.timers;
        for ends in [attack_ready, cast_ready, fight_until] {
            postpone(ends);
        }
        if let Some((due, _)) = heal {
            postpone(due);
        }
        if let Some((until, _)) = last_attacker {
            postpone(until);
        }
        self.effects.postpone(since, by);
        if let Some(down) = self.down_mut() {
            down.postpone(since, by);
        }
    }
}

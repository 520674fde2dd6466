//! Where the round stands. Any part may read it and count on it, and `round/` moves it on.

use crate::config::{Phase, Rules, WorldConfig};
use crate::pressure::Pressure;
use crate::save::v1;
use crate::tick::{Context, add_one};
use glam::DVec3;
use secondwind_protocol::hud::{Placing, RoundResult};
use secondwind_protocol::{BlockPos, Cause, Event, Name, RoundOutcome, RoundStatus, Tick};
use std::collections::BTreeMap;

/// The state that a new round resets. A world without rounds has one round that never starts or
/// ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scoreboard {
    /// How many rounds have started.
    number: u32,
    state: RoundState,
    /// The maker of a private match, if they have asked its lobbies to wait for them.
    maker: Option<Name>,
    /// Not saved, since everyone leaves the lobby when the server stops.
    start: Start,
    /// When the round started.
    since: Option<Tick>,
    /// The game's own dice as they were then, so that the ring never jumps.
    dice: Option<u64>,
    /// The size that enemies are scaled for.
    squad: u32,
    /// The size that the pool of lives is scaled for.
    largest_squad: u32,
    /// Whether the ring has closed to nothing, so that nobody comes back.
    is_sudden_death: bool,
    /// How many newcomers have been given a place.
    places_used: u32,
    /// Deaths by team. The pool of lives is worked out from them.
    deaths: BTreeMap<Name, u32>,
    /// Lives that have been added to each team's pool.
    extra_lives: BTreeMap<Name, u32>,
    /// What caused each team's latest death. It is not saved, since a wipe follows on the same tick.
    last_cause: BTreeMap<Name, Cause>,
    /// The teams that are out, and since when.
    wiped: BTreeMap<Name, Tick>,
    revives: Revives,
    /// Counted from 0. Past the last stage there is nothing more to do.
    stage: usize,
    phase: usize,
    /// When the phase began. The first does not begin until someone is there to play it.
    phase_since: Option<Tick>,
    pads_used: Vec<BlockPos>,
    pressure: Pressure,
    /// The places that scripts and operators have marked, by team and label.
    markers: BTreeMap<(Name, String), BlockPos>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum RoundState {
    /// Nobody has joined it yet, or the lobby is open.
    #[default]
    Unstarted,
    Running {
        /// As it was last judged.
        status: RoundStatus,
        /// When it fails, if everyone stays unconscious.
        grace_ends: Option<Tick>,
    },
    /// Nothing that happens now changes the result.
    Over { outcome: RoundOutcome, result: RoundResult, next: Tick },
}

/// How near the lobby is to starting the round.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Start {
    /// The players who are present could not play a round, or its maker is there and not ready.
    #[default]
    Unplanned,
    /// The countdown begins when everyone is ready, or else on this tick.
    AwaitingReady(Tick),
    /// The round starts on this tick.
    CountingDown(Tick),
}

/// Whether revives work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Revives {
    #[default]
    On,
    /// Revives stop on this tick, and everyone has been warned.
    Ending(Tick),
    Off,
}

impl Scoreboard {
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Rises when a round ends, and again when the world is reset. A lobby counts as a part of the
    /// round that it leads to.
    pub fn period(&self) -> u64 {
        let running = 2 * u64::from(self.number);
        match self.state {
            RoundState::Running { .. } => running,
            RoundState::Over { .. } => running + 1,
            RoundState::Unstarted => running + 2,
        }
    }

    pub fn state(&self) -> &RoundState {
        &self.state
    }

    pub fn is_running(&self) -> bool {
        matches!(self.state, RoundState::Running { .. })
    }

    pub fn is_over(&self) -> bool {
        matches!(self.state, RoundState::Over { .. })
    }

    pub fn is_in_lobby(&self, rules: &Rules) -> bool {
        self.state == RoundState::Unstarted && rules.has_lobby()
    }

    pub fn maker(&self) -> Option<&Name> {
        self.maker.as_ref()
    }

    pub fn hold_lobbies_for(&mut self, maker: Name) {
        self.maker = Some(maker);
    }

    /// Stops waiting for a player who will not be back.
    pub fn release_lobbies(&mut self, player: &Name) {
        self.maker.take_if(|maker| maker == player);
    }

    /// Drops a deleted player's name, which someone else may now take.
    pub fn forget(&mut self, player: &Name) {
        self.release_lobbies(player);
        if let RoundState::Over { result, .. } = &mut self.state {
            let teams = result.placings.iter_mut().map(|placing| &mut placing.players);
            for names in teams.chain([&mut result.left_behind]) {
                names.retain(|name| name != player);
            }
        }
    }

    pub fn start(&self) -> Start {
        self.start
    }

    pub fn plan_start(&mut self, start: Start) {
        self.start = start;
    }

    /// When the round started, while it is being played.
    pub fn running_since(&self) -> Option<Tick> {
        self.since.filter(|_| self.is_running())
    }

    /// When the round's time runs out, while one that has a limit is being played.
    pub fn deadline(&self, rules: &Rules) -> Option<Tick> {
        Some(self.running_since()? + rules.round.limit_seconds.nonzero()?)
    }

    /// The phases whose NPCs and supplies this round has had.
    pub fn begun_phases<'a>(&self, config: &'a WorldConfig) -> impl Iterator<Item = &'a Phase> {
        let earlier = config.stages.iter().take(self.stage).flat_map(|stage| &stage.phases);
        let present = config.stages.get(self.stage).into_iter().flat_map(|stage| &stage.phases);
        earlier.chain(present.take(self.phase + usize::from(self.phase_since.is_some())))
    }

    /// What decides this round's chances.
    pub fn seed(&self, config: &WorldConfig) -> u64 {
        self.dice.unwrap_or(config.seed.bits()) ^ u64::from(self.number) << 53
    }

    pub fn squad(&self) -> u32 {
        self.squad
    }

    pub fn count_squad(&mut self, size: u32) {
        self.squad = size;
        self.largest_squad = if self.is_running() { self.largest_squad.max(size) } else { size };
    }

    /// Takes back the unspent lives of places that have lapsed, down to the pool for a squad of
    /// `places`. It never takes a team's last life, so that nobody can end a round by leaving.
    pub fn shrink_pool(&mut self, rules: &Rules, places: u32) {
        while self.largest_squad > places {
            let smaller = self.largest_squad - 1;
            let mut playing = self.deaths.keys().filter(|team| !self.is_wiped(team));
            if playing.any(|team| self.lives_for_squad(rules, team, smaller) == Some(0)) {
                return;
            }
            self.largest_squad = smaller;
        }
    }

    /// The lives that each team starts with, if there is a pool.
    pub fn full_pool(&self, rules: &Rules) -> Option<u32> {
        rules.full_pool(self.largest_squad)
    }

    pub fn is_sudden_death(&self) -> bool {
        self.is_sudden_death
    }

    pub fn set_sudden_death(&mut self, on: bool) {
        self.is_sudden_death = on;
    }

    /// Starts the round, unless it has started or the rules have none.
    pub fn start_round(&mut self, ctx: &mut Context) {
        if ctx.rules().round.enabled && self.state == RoundState::Unstarted {
            add_one(&mut self.number);
            self.start = Start::Unplanned;
            self.since = Some(ctx.now);
            self.dice = ctx.dice;
            self.set_status(RoundStatus::Active, None);
            ctx.announce(Event::RoundStarted);
        }
    }

    pub fn set_status(&mut self, status: RoundStatus, grace_ends: Option<Tick>) {
        self.state = RoundState::Running { status, grace_ends };
    }

    /// Records the result, and when the next round begins.
    pub fn end_round(&mut self, outcome: RoundOutcome, result: RoundResult, next: Tick) {
        self.state = RoundState::Over { outcome, result, next };
    }

    /// Forgets all but the count of rounds and the maker.
    pub fn reset(&mut self) {
        *self = Self { number: self.number, maker: self.maker.take(), ..Self::default() };
    }

    /// Calls the round off, because the rules no longer have rounds.
    pub fn cancel_round(&mut self) {
        self.state = RoundState::Unstarted;
        self.wiped.clear();
        self.is_sudden_death = false;
    }

    pub fn places_used(&self) -> u32 {
        self.places_used
    }

    pub fn use_place(&mut self) {
        add_one(&mut self.places_used);
    }

    /// The lives left in a team's pool, if there is a pool.
    pub fn lives(&self, rules: &Rules, team: &str) -> Option<u32> {
        self.lives_for_squad(rules, team, self.largest_squad)
    }

    fn lives_for_squad(&self, rules: &Rules, team: &str, squad: u32) -> Option<u32> {
        let count = |by_team: &BTreeMap<Name, u32>| by_team.get(team).copied().unwrap_or(0);
        let pool = rules.full_pool(squad)?.saturating_add(count(&self.extra_lives));
        Some(pool.saturating_sub(count(&self.deaths)))
    }

    pub fn add_lives(&mut self, team: &str, count: u32) {
        let extra = self.extra_lives.entry(team.into()).or_default();
        *extra = extra.saturating_add(count);
    }

    pub fn count_death(&mut self, team: &Name, cause: Cause) {
        if self.is_running() {
            add_one(self.deaths.entry(team.clone()).or_default());
            self.last_cause.insert(team.clone(), cause);
        }
    }

    /// Whether anyone has died in this round, or any team is out of it.
    pub fn has_losses(&self) -> bool {
        !self.deaths.is_empty() || !self.wiped.is_empty()
    }

    pub fn last_cause(&self, team: &str) -> Option<Cause> {
        self.last_cause.get(team).copied()
    }

    pub fn is_wiped(&self, team: &str) -> bool {
        self.wiped.contains_key(team)
    }

    pub fn wiped_at(&self, team: &str) -> Option<Tick> {
        self.wiped.get(team).copied()
    }

    pub fn wiped_teams(&self) -> impl Iterator<Item = &Name> {
        self.wiped.keys()
    }

    /// Marks a team as wiped. Returns whether that is new.
    pub fn wipe(&mut self, team: &Name, now: Tick) -> bool {
        let is_new = !self.is_wiped(team);
        self.wiped.entry(team.clone()).or_insert(now);
        is_new
    }

    /// Puts a team that was wiped back in the round.
    pub fn reinstate(&mut self, team: &str) {
        self.wiped.remove(team);
    }

    pub fn revives(&self) -> Revives {
        self.revives
    }

    pub fn revives_work(&self) -> bool {
        self.revives != Revives::Off
    }

    /// Switches revives on at once, or off after the warning.
    pub fn set_revives(&mut self, ctx: &mut Context, on: bool) {
        if on && self.revives != Revives::On {
            self.revives = Revives::On;
            ctx.announce(Event::RevivesEnabled);
        } else if !on && self.revives == Revives::On {
            self.revives = Revives::Ending(ctx.now + ctx.rules().revive.warning_seconds.ticks());
            ctx.announce(Event::RevivesWarning);
        }
    }

    /// Stops revives if their warning has run out. Returns whether it did.
    pub fn stop_revives_if_due(&mut self, ctx: &mut Context) -> bool {
        let is_due = matches!(self.revives, Revives::Ending(tick) if tick <= ctx.now);
        if is_due {
            self.revives = Revives::Off;
            ctx.announce(Event::RevivesDisabled);
        }
        is_due
    }

    pub fn stage(&self) -> usize {
        self.stage
    }

    /// The phase being played, unless the world has no more.
    pub fn phase<'a>(&self, config: &'a WorldConfig) -> Option<&'a Phase> {
        config.stages.get(self.stage)?.phases.get(self.phase)
    }

    pub fn phase_since(&self) -> Option<Tick> {
        self.phase_since
    }

    pub fn begin_phase(&mut self, now: Tick) {
        self.phase_since = Some(now);
    }

    pub fn finish_phase(&mut self) {
        self.phase += 1;
    }

    pub fn finish_stage(&mut self) {
        self.stage += 1;
        self.phase = 0;
        self.phase_since = None;
    }

    /// Where a team spawns: the latest checkpoint, or else its own spawn, or else the world's.
    pub fn spawn_of(&self, config: &WorldConfig, team: &Name) -> DVec3 {
        let reached = config.stages.iter().take(self.stage + 1);
        let checkpoint = reached.rev().find_map(|stage| stage.spawn);
        let team = config.team(team);
        checkpoint.or(team.and_then(|team| team.spawn)).unwrap_or(config.spawn).get()
    }

    /// The pads that have not called anyone back in this round.
    pub fn free_pads(&self, config: &WorldConfig) -> impl Iterator<Item = BlockPos> {
        config.pads.iter().map(|pad| pad.get()).filter(|pad| !self.pads_used.contains(pad))
    }

    pub fn use_pad(&mut self, pad: BlockPos) {
        self.pads_used.push(pad);
    }

    pub fn pressure(&self) -> Pressure {
        self.pressure
    }

    pub fn pressure_mut(&mut self) -> &mut Pressure {
        &mut self.pressure
    }

    pub fn markers(&self) -> &BTreeMap<(Name, String), BlockPos> {
        &self.markers
    }

    pub fn markers_mut(&mut self) -> &mut BTreeMap<(Name, String), BlockPos> {
        &mut self.markers
    }

    /// The round's row also holds what the NPCs remember of it, which is given here.
    pub fn to_row(
        &self,
        kills: BTreeMap<Name, u32>,
        npc_respawns: Vec<v1::NpcRespawn>,
    ) -> v1::Round {
        v1::Round {
            number: self.number,
            state: match self.state {
                RoundState::Unstarted => v1::RoundState::Unstarted,
                RoundState::Running { status, grace_ends } => {
                    v1::RoundState::Running { status, grace_ends }
                }
                RoundState::Over { outcome, ref result, next } => v1::RoundState::Over {
                    outcome,
                    reason: result.reason,
                    next,
                    winner: result.winner.clone(),
                    placings: result.placings.iter().map(placing_to_row).collect(),
                    left_behind: result.left_behind.clone(),
                },
            },
            places_used: self.places_used,
            deaths: self.deaths.clone(),
            wiped: self.wiped.keys().cloned().collect(),
            wiped_at: self.wiped.clone(),
            maker: self.maker.clone(),
            no_revives: match self.revives {
                Revives::On => None,
                Revives::Ending(tick) => Some(v1::NoRevives::From(tick)),
                Revives::Off => Some(v1::NoRevives::Now),
            },
            progress: v1::Progress {
                stage: self.stage,
                phase: self.phase,
                since: self.phase_since,
            },
            pads_used: self.pads_used.clone(),
            kills,
            npc_respawns,
            since: self.since,
            dice: self.dice,
            squad: self.largest_squad,
            sudden_death: self.is_sudden_death,
            extra_lives: self.extra_lives.clone(),
            pressure: self.pressure.to_row(),
            markers: Vec::from_iter(self.markers.iter().map(|((team, label), &at)| {
                v1::TeamMarker { team: team.clone(), label: label.clone(), at }
            })),
        }
    }

    /// A round that was saved with no start counts its time from `now`.
    pub fn from_row(row: &v1::Round, now: Tick) -> Self {
        Self {
            number: row.number,
            state: match row.state {
                v1::RoundState::Unstarted => RoundState::Unstarted,
                v1::RoundState::Running { status, grace_ends } => {
                    RoundState::Running { status, grace_ends }
                }
                v1::RoundState::Over {
                    outcome,
                    reason,
                    next,
                    ref winner,
                    ref placings,
                    ref left_behind,
                } => {
                    let result = RoundResult::builder()
                        .reason(reason)
                        .winner(winner.clone())
                        .placings(placings.iter().map(placing_from_row).collect())
                        .left_behind(left_behind.clone())
                        .build();
                    RoundState::Over { outcome, result, next }
                }
            },
            maker: row.maker.clone(),
            start: Start::Unplanned,
            since: row.since.or(matches!(row.state, v1::RoundState::Running { .. }).then_some(now)),
            dice: row.dice,
            squad: row.squad,
            largest_squad: row.squad,
            is_sudden_death: row.sudden_death,
            places_used: row.places_used,
            deaths: row.deaths.clone(),
            extra_lives: row.extra_lives.clone(),
            last_cause: BTreeMap::new(),
            wiped: BTreeMap::from_iter(
                row.wiped
                    .iter()
                    .map(|team| (team.clone(), row.wiped_at.get(team).copied().unwrap_or(now))),
            ),
            revives: match row.no_revives {
                None => Revives::On,
                Some(v1::NoRevives::From(tick)) => Revives::Ending(tick),
                Some(v1::NoRevives::Now) => Revives::Off,
            },
            stage: row.progress.stage,
            phase: row.progress.phase,
            phase_since: row.progress.since,
            pads_used: row.pads_used.clone(),
            pressure: Pressure::from_row(row.pressure.as_ref()),
            markers: BTreeMap::from_iter(
                row.markers.iter().map(|it| ((it.team.clone(), it.label.clone()), it.at)),
            ),
        }
    }
}

fn placing_to_row(placing: &Placing) -> v1::Placing {
    let Placing { place, team, size, players, .. } = placing.clone();
    v1::Placing { place, team, size, players }
}

fn placing_from_row(row: &v1::Placing) -> Placing {
    let v1::Placing { place, team, size, players } = row.clone();
    Placing::builder().place(place).team(team).size(size).players(players).build()
}

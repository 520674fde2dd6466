//! What the game shows of itself. All of it is derived from state when asked for.

use crate::channel::Channel;
use crate::config::Respawn;
use crate::life::{Down, Life, Return, Timer};
use crate::player::Player;
use crate::presence::{Presence, Seat};
use crate::round::{NoRevives, RoundState};
use crate::task::Task;
use crate::wipe::Muster;
use crate::{Game, WorldConfig};
use glam::DVec3;
use secondwind_protocol::hud::{
    self, Card, Comeback, Countdown, Marker, Mate, NpcCard, Page, Status, Stun, Work,
};
use secondwind_protocol::state::{self, NoSuchPath};
use secondwind_protocol::{
    BlockPos, Blocks, ColumnPos, Entity, EntityId, Look, Name, OwnBody, RoundOutcome, RoundStatus,
    TICKS_PER_SECOND, Tick,
};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::sync::Arc;

impl Game {
    /// The latest tick that has run.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// The world being played.
    pub fn config(&self) -> &Arc<WorldConfig> {
        &self.world
    }

    /// The id of a player who has ever joined.
    pub fn player_id(&self, name: &str) -> Option<EntityId> {
        self.names.get(name).copied()
    }

    /// Whether an NPC goes by this name, or will in a later stage.
    pub fn is_tag(&self, name: &str) -> bool {
        let planned = self.world.all_spawns().filter_map(|spawn| Some(spawn.tag.as_ref()?.get()));
        planned.chain(self.npcs.iter().filter_map(|npc| npc.tag.as_ref())).any(|tag| **tag == *name)
    }

    /// The names of the downed, in the world or out of it.
    pub fn downed(&self) -> impl Iterator<Item = &Name> {
        self.players
            .iter()
            .filter(|player| matches!(player.life, Life::Downed(_)))
            .map(|player| &player.name)
    }

    /// A column as clients are sent it, or `None` beyond the border.
    pub fn column(&self, at: ColumnPos) -> Option<Arc<[u8]>> {
        let (zone, border) = (at.zone(), self.terrain.border());
        let inside = zone.max.x.min(zone.max.z) >= -border && zone.min.x.max(zone.min.z) < border;
        inside.then(|| self.terrain.compressed(at))
    }

    /// A player's own body, with no count of inputs yet.
    pub fn own_body(&self, id: EntityId) -> Option<OwnBody> {
        let player = self.players.get(id)?;
        let (teleport, body, gait) = (player.teleport, player.figure.body, self.gait(player));
        Some(OwnBody { teleport, input: 0, queued: 0, body, gait })
    }

    /// Everything that can be seen, lowest id first within each kind. Limbo is out of sight.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        fn place<T>(table: &BTreeMap<crate::config::Id, T>, name: &str) -> Option<u16> {
            table.keys().position(|key| **key.get() == *name).map(|at| at as u16)
        }
        let entity = |id, look, pos: DVec3, facing, amount: f64| Entity {
            id,
            look,
            pos: pos.as_vec3(),
            facing,
            amount: amount as f32,
        };
        let players = self.players.iter().filter(|player| player.has_body() && !player.in_limbo());
        let players = players
            .map(move |one| entity(one.id, Look::Player, one.pos(), one.figure.facing, one.health));
        let npcs = self.npcs.iter().filter_map(move |npc| {
            let look = Look::Npc(place(&self.world.npcs, &npc.kind)?);
            Some(entity(npc.id, look, npc.pos(), npc.figure.facing, npc.health))
        });
        let items = self.ground.iter().filter_map(move |item| {
            let look = Look::Item(place(&self.world.items, &item.stack.item)?);
            Some(entity(item.id, look, item.pos, 0, item.stack.count.into()))
        });
        let shots = self
            .projectiles
            .iter()
            .map(move |shot| entity(shot.id, Look::Projectile, shot.pos, 0, 0.0));
        players.chain(npcs).chain(items).chain(shots)
    }

    /// What only this player is told about themselves.
    pub fn status(&self, id: EntityId) -> Option<Status> {
        let (rules, player) = (&self.world.rules, self.players.get(id)?);
        let page = |down: &Down| Page {
            seconds_left: down
                .timer
                .map(|timer| self.now.until(timer.ends).0.div_ceil(TICKS_PER_SECOND)),
            give_up: rules.down.give_up,
        };
        Some(Status {
            id,
            health: player.health as f32,
            inventory: player.inventory.describe(),
            page: player.down().map(page),
            work: self.channels.get(&id).map(|channel| work(id, channel)),
            invulnerable_until: player.effects.invulnerable_until,
            wounded_until: player.effects.wounded_until,
            attack_ready: player.effects.attack_ready,
            cast_ready: player.effects.cast_ready,
            self_revives: player.self_revives_left(rules),
            class: player.class(rules).cloned(),
            options: player
                .options
                .iter()
                .copied()
                .filter(|&on| player.has_option(on, rules))
                .collect(),
            watching: player.seat == Seat::Watching,
        })
    }

    /// Every player who is not away, as their own team knows them, lowest id first.
    pub fn cards(&self) -> impl Iterator<Item = Card> {
        let mut aimed = BTreeMap::<EntityId, Vec<Work>>::new();
        for (&actor, channel) in &self.channels {
            if let Some(patient) = channel.task.patient() {
                aimed.entry(patient).or_default().push(work(actor, channel));
            }
        }
        let present = self.players.iter().filter(|player| !player.is_away());
        present.map(move |player| self.card(player, aimed.remove(&player.id).unwrap_or_default()))
    }

    pub(crate) fn card(&self, player: &Player, work: Vec<Work>) -> Card {
        let rules = &self.world.rules;
        let (down, comeback, duel) = match &player.life {
            Life::Alive => (None, None, None),
            Life::Downed(down) => (Some(down), None, None),
            Life::Duelling { opponent, .. } => (None, Some(Comeback::Duel), Some(*opponent)),
            Life::Dead(Return::At(due)) => (None, Some(Comeback::At(*due)), None),
            Life::Dead(Return::Beacon) => (None, Some(Comeback::Beacon), None),
            Life::Dead(Return::Duel(_)) => (None, Some(Comeback::Duel), None),
            Life::Dead(Return::Never) => (None, Some(Comeback::Never), None),
        };
        let countdown = |Timer { ends, total }| match player.presence {
            Presence::Away { since } => Countdown::Paused { left: since.until(ends), total },
            _ if self.timer_is_paused(player.id) => {
                Countdown::Paused { left: self.now.until(ends), total }
            }
            _ => Countdown::Running { ends, total },
        };
        let marker = down.map(|down| Marker {
            at: BlockPos::of(player.rescue_point()),
            limbo: down.limbo.is_some(),
            countdown: down.timer.map(countdown),
            progress_kept: down.progress as f32,
            pool: down.pool.map(|pool| pool as f32),
        });
        let period = rules.down.stun_pulse_seconds.ticks();
        let vitals =
            rules.medical.enabled.then(|| player.vitals.describe(player.health, &rules.medical));
        Card {
            id: player.id,
            name: player.name.clone(),
            team: player.team.clone(),
            online: player.is_online(),
            state: player.life.state(),
            stun: down.map(|down| Stun { since: down.since, period, stone: down.stone }),
            duel,
            second_chances: player.second_chances_left(rules),
            points: player.this_round.points,
            downs: player.stats.downs,
            deaths: player.stats.deaths,
            mate: Some(Mate { marker, work, vitals, comeback }),
        }
    }

    /// Every NPC that has a tag, lowest id first.
    pub fn npc_cards(&self) -> impl Iterator<Item = NpcCard> {
        self.npcs.iter().filter_map(|npc| {
            Some(NpcCard {
                id: npc.id,
                tag: npc.tag.clone()?,
                target: npc.target().map(|id| self.label(id)),
            })
        })
    }

    /// The round as it is for everyone, and each team's lives where there is a pool.
    pub fn round(&self) -> (hud::Round, BTreeMap<Name, u32>) {
        let rules = &self.world.rules;
        let (status, ends) = match self.round.state {
            RoundState::Unstarted if self.players.iter().any(Player::is_online) => {
                (RoundStatus::Active, None)
            }
            RoundState::Unstarted => (RoundStatus::Waiting, None),
            RoundState::Running { status, grace_ends } => (status, grace_ends),
            RoundState::Over { outcome: RoundOutcome::Won, next, .. } => {
                (RoundStatus::Won, Some(next))
            }
            RoundState::Over { next, .. } => (RoundStatus::Failed, Some(next)),
        };
        let why = match (self.round.state, status) {
            (RoundState::Over { reason, .. }, _) => format!("the round is over: {reason}"),
            (_, RoundStatus::Waiting) => "nobody is online".into(),
            (_, RoundStatus::Active) if rules.medical.enabled => {
                "a conscious player is online".into()
            }
            (_, RoundStatus::AwaitingReconnect) => {
                "a conscious player is disconnected, and may come back".into()
            }
            (_, RoundStatus::Recovering) => {
                "a treatment is under way, or blood or resilience is rising".into()
            }
            (_, RoundStatus::Grace) => "everyone is unconscious, and nobody is recovering".into(),
            _ => "someone is online".into(),
        };
        let revives = match self.round.no_revives {
            None => hud::Revives::On,
            Some(NoRevives::From(tick)) => hud::Revives::Ending(tick),
            Some(NoRevives::Now) => hud::Revives::Off,
        };
        let pads = self
            .free_pads()
            .filter(|_| rules.death.respawn == Respawn::Beacon)
            .map(|at| self.pad(at));
        // A team with no member yet has the whole pool.
        let (lives, number) = (self.lives("", &Muster::default()), self.round.number);
        let teams = lives.map(|_| self.muster()).unwrap_or_default().into_iter();
        let pools =
            teams.filter_map(|(team, muster)| Some((team.clone(), self.lives(&team, &muster)?)));
        let (objective, pads) = (self.objective(), pads.collect());
        (hud::Round { number, status, why, ends, lives, revives, objective, pads }, pools.collect())
    }

    fn pad(&self, at: BlockPos) -> hud::Pad {
        let mut callers = self
            .channels
            .iter()
            .filter(|(_, held)| matches!(held.task, Task::Beacon(_, pad) if pad == at));
        let held_by = callers.next().map(|(&caller, _)| self.players[caller].team.clone());
        let near = self.crowd.within(at.feet(), self.world.rules.beacon.contest_range.get());
        let mut standing = near.map(|(_, &id)| &self.players[id]).filter(|player| player.stands());
        let contested =
            held_by.as_ref().is_some_and(|team| standing.any(|player| player.team != *team));
        hud::Pad { at, held_by, contested }
    }

    /// The whole state as JSON, but for blocks.
    pub fn state(&self) -> Value {
        let players = self.players.iter().map(|player| {
            let clock =
                if let Presence::Away { since } = player.presence { since } else { self.now };
            let (card, body) =
                (self.card(player, Vec::new()), (player.pos(), player.health as f32));
            (
                player.name.to_string(),
                state::player(clock, &card, Some(body), self.status(player.id).as_ref()),
            )
        });
        let npcs = self.npcs.iter().map(|npc| {
            let card = NpcCard {
                id: npc.id,
                tag: npc.label(),
                target: npc.target().map(|id| self.label(id)),
            };
            (card.tag.to_string(), state::npc(&card, Some((npc.pos(), npc.health as f32))))
        });
        let (mut round, pools) = self.round();
        round.lives = pools.values().copied().min().or(round.lives);
        let mut round = state::round(self.now, &round);
        round["team_lives"] = json!(pools);
        json!({
            "tick": self.now, "world": self.world.name(), "round": round, "stats": self.stats.describe(),
            "players": players.collect::<Map<_, _>>(), "npcs": npcs.collect::<Map<_, _>>(),
        })
    }

    /// The value at a state path, such as `players.ana.health` or `blocks.10,64,10`.
    pub fn lookup(&self, path: &str) -> Result<Value, NoSuchPath> {
        let block = |cell: BlockPos| {
            cell.in_bounds(self.terrain.border()).then(|| self.terrain.block(cell))
        };
        let state = if path.starts_with("blocks.") { Value::Null } else { self.state() };
        state::lookup(&state, path, block, |item| self.world.has_item(item))
    }
}

fn work(by: EntityId, channel: &Channel) -> Work {
    let Channel { task, ends, total, .. } = channel;
    Work { kind: task.kind(), by, target: task.patient(), ends: *ends, total: *total }
}

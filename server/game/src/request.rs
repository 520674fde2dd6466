//! Players' requests. Each is checked against the rules, and gets exactly one outcome.

use crate::life::{Life, Return};
use crate::task::{Means, Task, require};
use crate::{Audience, Game};
use glam::DVec3;
use secondwind_protocol::Refusal::{self, *};
use secondwind_protocol::{
    Block, BlockPos, Blocks, EntityId, Event, Name, Outcome, Ping, PingKind, Request, limits,
    movement,
};

/// How far away an enemy can be marked.
const PING_RANGE: f64 = 128.0;

/// About how many bytes of chat and pings one tick passes on. Each goes to many clients, so without
/// a bound a few senders could fill everyone's connection.
const RELAY_BYTES: usize = 4096;
/// What an event takes, apart from its text.
const EVENT_BYTES: usize = 64;

/// `Some` if the request starts a timed action, and `None` if it is done.
type Granted = Result<Option<Task>, Refusal>;

impl Game {
    pub(crate) fn take_requests(&mut self, requests: &[(EntityId, u32, Request)]) {
        let mut requests: Vec<_> = requests.iter().collect();
        requests.sort_by_key(|(id, ..)| id);
        let mut relayed = 0;
        for &(id, number, ref request) in requests {
            if !self.players.get(id).is_some_and(|player| player.is_online()) {
                continue;
            }
            let bytes = match request {
                Request::Say(text) => EVENT_BYTES + text.len(),
                Request::Ping(_) => EVENT_BYTES,
                _ => 0,
            };
            let room = require(relayed + bytes <= RELAY_BYTES, Cooldown);
            let outcome = match room.and_then(|()| self.grant(id, request)) {
                Ok(None) => {
                    relayed += bytes;
                    Ok(Some(Outcome::Done))
                }
                Ok(Some(task)) => self.begin(id, task, Some(number)).map(|()| None),
                Err(reason) => Err(reason),
            };
            let outcome = outcome.unwrap_or_else(|reason| {
                self.refuse(id, request.action(), reason);
                Some(Outcome::Refused(reason))
            });
            self.report.outcomes.extend(outcome.map(|outcome| (id, number, outcome)));
        }
    }

    pub(crate) fn refuse(&mut self, id: EntityId, action: &str, reason: Refusal) {
        let event = Event::Refused { player: self.label(id), action: action.to_owned(), reason };
        self.tell(Audience::Parties(Some(id), None), event);
    }

    fn grant(&mut self, id: EntityId, request: &Request) -> Granted {
        // An id from a client may be anything. Only a player's goes into a task.
        let player = |game: &Game, id| game.players.get(id).map(|_| id).ok_or(NoTarget);
        match *request {
            Request::Break(cell) => return self.break_block(id, cell),
            Request::Use(ref item, on) => {
                return self.use_item(id, item, player(self, on.unwrap_or(id))?);
            }
            Request::Revive(patient) => return self.choose_revive(id, player(self, patient)?),
            Request::Finish(victim) => return Ok(Some(Task::Finish(player(self, victim)?))),
            Request::Drag(patient) => return Ok(Some(Task::Drag(player(self, patient)?))),
            Request::Release => self.release(id),
            Request::Place(cell, block) => self.place_block(id, cell, block)?,
            Request::Equip(ref item) => self.equip(id, item)?,
            Request::Drop(ref item, count) => self.let_fall(id, item, count)?,
            Request::Strike(target) => self.strike(id, target)?,
            Request::Shoot(at) => self.shoot(id, at)?,
            Request::GiveUp => self.ask_to_give_up(id)?,
            Request::Ping(ping) => self.ping(id, ping)?,
            Request::Say(ref text) => {
                // The host keeps an operator's commands, so one that gets here is someone else's.
                require(!text.starts_with('/'), NotOperator)?;
                require(text.chars().count() <= limits::CHAT_CHARS, NotAllowed)?;
                self.announce(Event::Chat { player: Some(self.label(id)), text: text.clone() });
            }
            Request::Option(option, true) => {
                require(self.world.rules.accessibility.allowed, NotAllowed)?;
                self.players[id].options.insert(option);
            }
            Request::Option(option, false) => drop(self.players[id].options.remove(&option)),
            _ => return Err(NotAllowed),
        }
        Ok(None)
    }

    fn break_block(&mut self, id: EntityId, cell: BlockPos) -> Granted {
        if !self.terrain.has_fixture(cell) {
            // Checked first, so that no request makes the server generate a distant column.
            self.players[id].check_able()?;
            self.check_reach(&self.players[id], cell)?;
        }
        match self.terrain.has_fixture(cell).then(|| self.owner_of_stone(cell)).flatten() {
            Some(owner) if owner == id => self.ask_to_give_up(id).map(|()| None),
            Some(owner) => Ok(Some(Task::Revive(owner, Means::Stone(cell)))),
            None => Ok(Some(Task::Dig(cell, self.terrain.block(cell)))),
        }
    }

    fn place_block(&mut self, id: EntityId, cell: BlockPos, block: Block) -> Result<(), Refusal> {
        let (player, item) = (&self.players[id], block.to_string());
        player.check_able()?;
        self.check_reach(player, cell)?;
        require(player.inventory.has(&item), NoItem)?;
        require(block != Block::Gravestone, NotAllowed)?;
        let players =
            self.players.iter().filter(|player| player.has_body()).map(|player| player.pos());
        let npcs = self.npcs.iter().map(|npc| npc.pos());
        let vacant = !players.chain(npcs).any(|pos| movement::cells(pos).contains(cell));
        require(self.terrain.block(cell).is_free() && vacant, Occupied)?;
        self.players[id].inventory.spend(&item);
        self.terrain.set(cell, block);
        Ok(())
    }

    fn use_item(&self, id: EntityId, item: &Name, patient: EntityId) -> Granted {
        let (rules, player, facts) = (&self.world.rules, &self.players[id], self.world.item(item));
        let is_kit = rules.self_revive.item.get().is_some_and(|kit| kit.get() == item)
            && rules.self_revive.charges.get() > 0
            && patient == id;
        if is_kit && player.down().is_some() {
            return Ok(Some(Task::Revive(id, Means::Kit)));
        }
        player.check_able()?;
        let needed = rules.revive.item.get().is_some_and(|needed| needed.get() == item);
        let revives = if facts.revive.is_some() {
            Some(Means::Item(item.clone()))
        } else {
            needed.then_some(Means::Hands)
        };
        match revives {
            Some(means) if facts.treatment.is_none() || self.players[patient].down().is_some() => {
                Ok(Some(Task::Revive(patient, means)))
            }
            _ if facts.treatment.is_some() => Ok(Some(Task::Treat(patient, item.clone()))),
            _ if !player.inventory.has(item) => Err(NoItem),
            _ => Err(if is_kit { NotDowned } else { NotAllowed }),
        }
    }

    /// `revive` means the beacon for the dead, and otherwise the class's cast or else the hands.
    fn choose_revive(&self, id: EntityId, patient: EntityId) -> Granted {
        let player = &self.players[id];
        if matches!(self.players[patient].life, Life::Dead(Return::Beacon)) {
            let distance = |pad: &BlockPos| pad.feet().distance(player.pos());
            let pad = self.free_pads().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            return Ok(Some(Task::Beacon(patient, pad.ok_or(NoTarget)?)));
        }
        let (cast, hands) =
            (Task::Revive(patient, Means::Skill), Task::Revive(patient, Means::Hands));
        let by_hand = self.cast_of(player).is_none()
            || (self.check(id, &cast) == Err(Cooldown) && self.check(id, &hands).is_ok());
        Ok(Some(if by_hand { hands } else { cast }))
    }

    fn equip(&mut self, id: EntityId, item: &str) -> Result<(), Refusal> {
        self.check_armed(id, self.world.item(item).weapon.as_ref())?;
        require(self.players[id].inventory.equip(&self.world, item), NoItem)
    }

    fn ask_to_give_up(&mut self, id: EntityId) -> Result<(), Refusal> {
        require(self.players[id].down().is_some(), NotDowned)?;
        require(self.world.rules.down.give_up, NotAllowed)?;
        self.giving_up.push(id);
        Ok(())
    }

    fn ping(&mut self, id: EntityId, ping: Ping) -> Result<(), Refusal> {
        let player = &self.players[id];
        let (kind, target, place) = match ping {
            Ping::Place(place) => {
                require(BlockPos::of(place).in_bounds(self.terrain.border()), OutOfBounds)?;
                (PingKind::Place, None, place)
            }
            Ping::Enemy(enemy) => {
                let place = self.position_of(enemy).ok_or(NoTarget)?;
                self.check_range(player.pos(), place, PING_RANGE)?;
                (PingKind::Enemy, Some(self.label(enemy)), place)
            }
            _ => (PingKind::Help, None, player.rescue_point()),
        };
        let DVec3 { x, y, z } = place;
        self.tell_team(id, None, Event::Pinged { player: self.label(id), kind, target, x, y, z });
        Ok(())
    }
}

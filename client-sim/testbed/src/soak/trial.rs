//! One seed's game: a time of random faults, and then a time with none in which all must recover.

use super::Soak;
use super::draw::{self, pick};
use super::moves::{self, Move};
use super::neighbours::{self, HOME};
use crate::backend::MAIN;
use crate::invariants::room::Room;
use crate::invariants::{Checked, LONGEST_DENIAL, ensure};
use crate::scenario::{Mismatch, Transcript};
use crate::sim::SimBot;
use crate::{Coverage, Link};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind::CensusPlayer;
use secondwind_client::ActionError;
use secondwind_protocol::{Event, LifeState, TICKS_PER_SECOND};
use serde_json::json;
use std::collections::VecDeque;

const NAMES: [&str; 5] = ["ana", "bo", "cy", "di", "ed"];
/// Long enough for whatever the worst link still carries to arrive.
const DRAIN_TICKS: u32 = 40;
/// Longer than the timers that rules are nearly always drawn with.
const RECOVERY_TICKS: u32 = 250;
/// A world's own timers are longer, and so is the wait for a down that a script keeps open.
const OWN_RECOVERY_TICKS: u32 = LONGEST_DENIAL.0 + 60 * TICKS_PER_SECOND;

/// A game, and all that disturbs it. Every random choice comes from the one generator, so a change
/// to the order of the draws changes what each seed plays.
pub(super) struct Trial {
    game: Transcript,
    rng: Pcg32,
    fault_ticks: u32,
    recovery_ticks: u32,
    /// Whether the game is one of several matches.
    has_neighbours: bool,
    is_home_awake: bool,
    has_pvp: bool,
    rooms: Vec<Room>,
    bots: Vec<BotPlan>,
    /// What to do on the coming ticks, one thing on each.
    plan: VecDeque<Move>,
    coverage: Coverage,
}

#[derive(Clone, Copy)]
struct BotPlan {
    name: &'static str,
    behaviour: &'static str,
    /// When it comes back, if it is known to be gone.
    returns_at: Option<u32>,
}

type Played = Result<(), Mismatch>;

impl Trial {
    pub fn new(soak: &Soak, seed: u64) -> Result<Self, Mismatch> {
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut coverage = Coverage::default();
        let has_neighbours = seed % 2 == 1;
        let server_keys = if has_neighbours { &neighbours::KEYS[..] } else { &[] };
        let (draft, setup, rooms) = draw::world(&mut rng, soak, server_keys, &mut coverage)?;
        let mut behaviours = vec!["medic", "chaos"];
        for _ in 0..rng.random_range(0..=3) {
            let others =
                ["chaos", "griefer", "griefer", "squad", "squad", "medic", "fighter", "wander"];
            behaviours.push(pick(&mut rng, &others));
        }
        let bot_plan = |(name, behaviour)| BotPlan { name, behaviour, returns_at: Some(0) };
        let mut bots: Vec<_> = NAMES.into_iter().zip(behaviours).map(bot_plan).collect();
        if let [_, _, .., latecomer] = &mut bots[..]
            && rng.random_ratio(1, 3)
        {
            latecomer.returns_at = Some(rng.random_range(0..=soak.ticks));
            coverage.add("a latecomer", 1);
        }
        Ok(Self {
            game: Transcript::start(draft, &setup)?,
            rng,
            fault_ticks: soak.ticks,
            recovery_ticks: if soak.draws_rules { RECOVERY_TICKS } else { OWN_RECOVERY_TICKS },
            has_neighbours,
            is_home_awake: has_neighbours,
            has_pvp: json!(setup.config())["rules"]["combat"]["pvp"] == true,
            rooms,
            bots,
            plan: VecDeque::new(),
            coverage,
        })
    }

    pub fn game(&self) -> &Transcript {
        &self.game
    }

    pub fn play(&mut self) -> Result<Coverage, Mismatch> {
        if self.has_neighbours {
            neighbours::open(&mut self.game)?;
            self.coverage.add("a server of several matches", 1);
        }
        // Commands come about this many ticks apart. With no gap, no revive would finish.
        let command_gap = pick(&mut self.rng, &[4, 10, 25]);
        for elapsed in 0..self.fault_ticks {
            if elapsed == 0 || self.rng.random_ratio(1, 150) {
                let links = [Link::PERFECT, Link::PERFECT, Link::WIFI, Link::AWFUL, Link::DIRE];
                self.game.play(format!("link {}", pick(&mut self.rng, &links)))?;
            }
            for index in 0..self.bots.len() {
                self.disturb_bot(index, elapsed)?;
            }
            self.disturb_server()?;
            self.disturb_neighbours()?;
            self.plan_moves(command_gap);
            self.make_a_move()?;
            self.game.wait(1)?;
        }
        self.recover()?;
        for event in self.game.sim().events() {
            self.coverage.add_event(event);
        }
        self.coverage.add("clients compared with the server", self.game.clients_compared());
        Ok(std::mem::take(&mut self.coverage))
    }

    /// Keeps a bot playing, reconnects it when it is due, and now and then disconnects it.
    fn disturb_bot(&mut self, index: usize, elapsed: u32) -> Played {
        let BotPlan { name, behaviour, .. } = self.bots[index];
        let down = self.is_down(name);
        let disconnects = self.rng.random_ratio(1, if down { 80 } else { 400 });
        let Some(bot) = self.connected(name) else {
            // Now and then the bot stays away for long enough that the server notices its silence.
            let longest = pick(&mut self.rng, &[30, 30, 30, 30, 300]);
            let back = elapsed + self.rng.random_range(0..longest);
            let due = *self.bots[index].returns_at.get_or_insert(back) <= elapsed;
            return if due { self.connect(index) } else { Ok(()) };
        };
        let finished = bot.client.take_finished();
        if finished.iter().any(|(_, result)| *result != Err(ActionError::Replaced)) {
            self.game.play(format!("send {name}: behave {behaviour}"))?;
        }
        if !disconnects {
            return Ok(());
        }
        let fault = pick(&mut self.rng, &["quit", "quit", "vanish", "second login"]);
        self.count_fault(fault, down);
        match fault {
            "quit" | "vanish" => self.game.play(format!("send {name}: {fault}")),
            _ if self.has_neighbours && self.rng.random_ratio(1, 3) => self.join(name, HOME),
            _ => self.connect(index),
        }
    }

    fn connect(&mut self, index: usize) -> Played {
        let BotPlan { name, behaviour, .. } = self.bots[index];
        self.bots[index].returns_at = None;
        self.join(name, MAIN)?;
        self.game.play(format!("send {name}: behave {behaviour}"))
    }

    /// Each login has a seed of its own, so that a game with fewer of them is otherwise much the same.
    fn join(&mut self, name: &str, code: &str) -> Played {
        let destination =
            if self.has_neighbours { format!(" --match {code}") } else { String::new() };
        self.game
            .play(format!("send {name}: join{destination} --seed {}", self.rng.random::<u32>()))
    }

    /// Now and then fills or frees the disk, and crashes or restarts the server.
    fn disturb_server(&mut self) -> Played {
        let is_full = !self.game.sim_mut().saves_work();
        if self.rng.random_ratio(1, if is_full { 40 } else { 300 }) {
            self.count_fault(if is_full { "disk freed" } else { "disk full" }, false);
            self.game.play(if is_full { "disk free" } else { "disk full" })?;
        }
        // Stops are likelier just after a save, which is when a torn one would show.
        let is_saved = self.game.sim().checker.as_ref().is_some_and(|it| it.is_saved(MAIN));
        if !self.rng.random_ratio(1, if is_saved { 30 } else { 600 }) {
            return Ok(());
        }
        self.game.play("check invariants")?;
        let (before, crashes) = (self.game.sim().now(), self.rng.random_ratio(2, 3));
        let down = NAMES.iter().any(|name| self.is_down(name));
        self.count_fault(if crashes { "crash" } else { "restart" }, down);
        if crashes {
            self.game.play("crash")?;
            self.free_the_disk()?;
        } else {
            self.free_the_disk()?;
            self.game.play("restart")?;
        }
        self.coverage.add("ticks lost to a crash", self.game.sim().now().until(before).0.into());
        // Nobody joins on the first tick, so that it shows what the restart alone has changed.
        self.game.wait(1)
    }

    fn free_the_disk(&mut self) -> Played {
        if self.game.sim_mut().saves_work() { Ok(()) } else { self.game.play("disk free") }
    }

    fn disturb_neighbours(&mut self) -> Played {
        if !self.has_neighbours {
            return Ok(());
        }
        let is_awake = neighbours::is_home_awake(&self.game);
        if std::mem::replace(&mut self.is_home_awake, is_awake) != is_awake {
            self.coverage.add(if is_awake { "a match woke" } else { "a match slept" }, 1);
        }
        neighbours::next_step(&mut self.rng, &mut self.game).map_or(Ok(()), |it| self.game.play(it))
    }

    fn plan_moves(&mut self, command_gap: u32) {
        let (rng, census) = (&mut self.rng, &*self.game.census());
        if rng.random_ratio(1, command_gap) {
            self.plan.extend(moves::command(rng, census, &self.rooms));
        }
        if rng.random_ratio(1, 40)
            && let Some(moves) = moves::visit_to_downed(rng, census)
        {
            self.plan.extend(moves);
        }
        if rng.random_ratio(1, 150) {
            self.plan.extend(moves::contest(rng, census).into_iter().flatten());
        }
        if rng.random_ratio(1, 80) {
            self.plan.extend(moves::stall(rng, census).into_iter().flatten());
        }
        if rng.random_ratio(1, 10) && self.has_pvp && self.plan.is_empty() {
            self.plan.extend(moves::near_miss(rng, census).into_iter().flatten());
        }
        if rng.random_ratio(1, 100) {
            self.plan.extend(moves::visit_to_room(rng, census, &self.rooms).into_iter().flatten());
        }
        if rng.random_ratio(1, 100) {
            self.plan.extend(moves::bury(rng, census, &self.rooms));
        }
        if rng.random_ratio(1, 1500) {
            self.plan.extend(moves::pen(rng, census, &self.rooms).into_iter().flatten());
        }
        if rng.random_ratio(1, 3000) {
            self.plan.extend(moves::lake(rng, census, &self.rooms));
        }
        if rng.random_ratio(1, 10)
            && let Some(trade) = moves::trade(rng, census)
        {
            self.plan.push_front(trade);
        }
    }

    fn make_a_move(&mut self) -> Played {
        match self.plan.pop_front() {
            Some(Move::Command(command)) => self.game.play(format!("send /{command}")),
            Some(Move::Trade(hits)) => {
                let is_duel = self.game.census().players.iter().any(|it| it.opponent.is_some());
                self.coverage.add(if is_duel { "a trade in a duel" } else { "a trade" }, 1);
                hits.iter().try_for_each(|hit| self.game.play(format!("send /{hit}")))
            }
            Some(Move::Act(name, action)) if self.connected(&name).is_some() => {
                self.game.play(format!("send {name}: {action}"))
            }
            _ => Ok(()),
        }
    }

    /// With no more faults, every down that is open must end, by its timer or else by an operator.
    fn recover(&mut self) -> Played {
        self.game.play("link perfect")?;
        self.free_the_disk()?;
        self.game.wait(DRAIN_TICKS)?;
        for index in 0..self.bots.len() {
            let name = self.bots[index].name;
            match self.connected(name) {
                Some(_) => self.game.play(format!("send {name}: behave idle"))?,
                None => self.join(name, MAIN)?,
            }
        }
        // Only a script can keep a down open that has no timer.
        let has_scripts = self.game.sim().host().is_some_and(|host| host.game().has_hooks());
        let is_awaited = |it: &CensusPlayer| {
            it.time_left.is_some() || (has_scripts && it.state == LifeState::Downed)
        };
        for _ in 0..self.recovery_ticks {
            self.game.wait(1)?;
            if !self.game.census().players.iter().any(is_awaited) {
                break;
            }
        }
        for name in NAMES {
            if self.is_down(name) {
                let seen = self.game.sim().events().len();
                self.game.play(format!("send /revive {name}"))?;
                self.game.wait(1)?;
                self.check_revived(name, seen)?;
            }
        }
        self.check_connections()?;
        self.game.play("check invariants")
    }

    fn check_revived(&self, name: &str, since: usize) -> Checked {
        let is_up = |event: &_| matches!(event, Event::Revived { player, .. } if player == name);
        let has_ended = self.game.sim().events()[since..].iter().any(|it| is_up(&it.event));
        ensure!(has_ended, "nothing can end {name}'s down");
        Ok(())
    }

    fn check_connections(&self) -> Checked {
        let mut players = self.game.sim().bots.iter().filter(|bot| NAMES.contains(&&*bot.name));
        let lost = players.find_map(|bot| Some((&bot.name, bot.client.goodbye()?)));
        ensure!(lost.is_none(), "with no fault, a bot was disconnected: {lost:?}");
        Ok(())
    }

    /// A bot, if it is connected to the game under test or believes that it is.
    fn connected(&mut self, name: &str) -> Option<&mut SimBot> {
        self.game.sim_mut().connected(name).filter(|bot| bot.match_code() == MAIN)
    }

    fn is_down(&self, name: &str) -> bool {
        let census = self.game.census();
        census.players.iter().any(|player| player.name == name && player.state == LifeState::Downed)
    }

    fn count_fault(&mut self, fault: &str, down: bool) {
        self.coverage.add(format!("fault {fault}{}", if down { " while down" } else { "" }), 1);
    }
}

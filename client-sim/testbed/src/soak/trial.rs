//! One seed's game: a time of random faults, and then a time with none in which all must recover.

use super::checker::Checker;
use super::draw::{self, pick};
use super::moves::{self, Move};
use super::neighbours::{HOME, Neighbours};
use super::room::Room;
use super::{Checked, Coverage, ensure};
use crate::backend::{Faults, MAIN};
use crate::sim::SimBot;
use crate::{Link, Sim, SimError};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_client::{ActionError, Behaviour};
use secondwind_protocol::{Event, LifeState, Name, Tick};
use std::collections::VecDeque;

const NAMES: [&str; 5] = ["ana", "bo", "cy", "di", "ed"];
const FAULT_TICKS: u32 = 600;
/// Long enough for whatever the worst link still carries to arrive.
const DRAIN_TICKS: u32 = 40;
/// Longer than the timers that rules are nearly always drawn with.
const RECOVERY_TICKS: u32 = 250;

/// A game, and all that disturbs and checks it. Every random choice comes from the one generator,
/// so a change to the order of the draws changes what each seed plays.
pub(super) struct Trial {
    sim: Sim,
    checker: Checker,
    /// The other matches, unless the server runs one game.
    neighbours: Option<Neighbours>,
    rng: Pcg32,
    world: String,
    rooms: Vec<Room>,
    bots: Vec<BotPlan>,
    /// What to do on the coming ticks, one thing on each.
    plan: VecDeque<Move>,
    coverage: Coverage,
}

#[derive(Clone, Copy)]
struct BotPlan {
    name: &'static str,
    behaviour: Behaviour,
    /// When it comes back, if it is known to be gone.
    returns_at: Option<u32>,
}

impl Trial {
    pub fn new(seed: u64, world: Option<&str>) -> Checked<Self> {
        use Behaviour::{Chaos, Fighter, Griefer, Medic, Squad, Wander};
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut coverage = Coverage::default();
        let (setup, world, rooms) = draw::world(&mut rng, world, &mut coverage)?;
        let setup = setup.seed(rng.random());
        let (mut sim, neighbours) = if seed % 2 == 1 {
            let (sim, neighbours) = Neighbours::start(setup, Pcg32::seed_from_u64(!seed))?;
            coverage.add("a server of several matches", 1);
            (sim, Some(neighbours))
        } else {
            (setup.start()?, None)
        };
        let mut behaviours = vec![Medic, Chaos];
        for _ in 0..rng.random_range(0..=3) {
            let others = [Chaos, Griefer, Griefer, Squad, Squad, Medic, Fighter, Wander];
            behaviours.push(pick(&mut rng, &others));
        }
        let bot_plan = |(name, behaviour)| BotPlan { name, behaviour, returns_at: Some(0) };
        let mut bots: Vec<_> = NAMES.into_iter().zip(behaviours).map(bot_plan).collect();
        if let [_, _, .., latecomer] = &mut bots[..]
            && rng.random_ratio(1, 3)
        {
            latecomer.returns_at = Some(rng.random_range(0..FAULT_TICKS));
            coverage.add("a latecomer", 1);
        }
        let checker = Checker::new(&mut sim, &rooms)?;
        let plan = VecDeque::new();
        Ok(Self { sim, checker, neighbours, rng, world, rooms, bots, plan, coverage })
    }

    pub fn play(&mut self) -> Checked<Coverage> {
        // Commands come about this many ticks apart. With no gap, no revive would finish.
        let command_gap = pick(&mut self.rng, &[4, 10, 25]);
        for elapsed in 0..FAULT_TICKS {
            if elapsed == 0 || self.rng.random_ratio(1, 150) {
                let links = [Link::PERFECT, Link::PERFECT, Link::WIFI, Link::AWFUL, Link::DIRE];
                self.faults().link = pick(&mut self.rng, &links);
            }
            for index in 0..self.bots.len() {
                self.disturb_bot(index, elapsed)?;
            }
            self.disturb_server()?;
            let saves_work = !self.faults().disk_full;
            let elsewhere =
                self.neighbours.as_mut().map(|it| it.disturb(&mut self.sim, saves_work));
            let command = elsewhere.transpose()?.flatten().or_else(|| self.next_move(command_gap));
            self.tick(command.as_deref())?;
        }
        self.recover()?;
        for event in self.sim.events() {
            self.coverage.add_event(event);
        }
        Ok(std::mem::take(&mut self.coverage))
    }

    /// The tick, the world and the story, for a failure's report.
    pub fn into_report(self) -> (Tick, String, Vec<String>) {
        (self.sim.now(), self.world, self.checker.story(&self.sim))
    }

    /// Keeps a bot playing, reconnects it when it is due, and now and then disconnects it.
    fn disturb_bot(&mut self, index: usize, elapsed: u32) -> Checked {
        let BotPlan { name, behaviour, .. } = self.bots[index];
        let down = self.is_down(name);
        let disconnects = self.rng.random_ratio(1, if down { 80 } else { 400 });
        let Some(bot) = connected(&mut self.sim, name) else {
            // Now and then the bot stays away for long enough that the server notices its silence.
            let longest = pick(&mut self.rng, &[30, 30, 30, 30, 300]);
            let back = elapsed + self.rng.random_range(0..longest);
            let due = *self.bots[index].returns_at.get_or_insert(back) <= elapsed;
            return if due { self.connect(index) } else { Ok(()) };
        };
        let finished = bot.client.take_finished();
        if finished.iter().any(|(_, result)| *result != Err(ActionError::Replaced)) {
            bot.client.act(behaviour.into());
        }
        if disconnects {
            let fault = pick(&mut self.rng, &["quit", "quit", "vanish", "second login"]);
            match fault {
                "quit" => bot.client.quit(),
                "vanish" => bot.cut_off("it vanished"),
                _ if self.neighbours.as_mut().is_some_and(Neighbours::lures_away) => {
                    self.sim.connect(name, |bot| bot.in_match(HOME))?;
                }
                _ => self.connect(index)?,
            }
            self.note_fault(fault, name, down);
        }
        Ok(())
    }

    fn connect(&mut self, index: usize) -> Checked {
        let plan = &mut self.bots[index];
        let place = match self.neighbours {
            Some(_) => self.sim.connect(plan.name, |bot| bot.in_match(MAIN))?,
            None => self.sim.connect(plan.name, |bot| bot)?,
        };
        self.sim.bots[place].client.act(plan.behaviour.into());
        plan.returns_at = None;
        Ok(())
    }

    /// Now and then fills or frees the disk, and crashes or restarts the server.
    fn disturb_server(&mut self) -> Checked {
        let full = self.faults().disk_full;
        if self.rng.random_ratio(1, if full { 40 } else { 300 }) {
            self.note_fault(if full { "disk freed" } else { "disk full" }, "", false);
            self.faults().disk_full = !full;
        }
        // Stops are likelier just after a save, which is when a torn one would show.
        let now = self.sim.now();
        if !self.rng.random_ratio(1, if self.checker.durable == now { 30 } else { 600 }) {
            return Ok(());
        }
        self.check_clients()?;
        let down = NAMES.iter().any(|name| self.is_down(name));
        if self.rng.random_ratio(2, 3) {
            self.note_fault("crash", "", down);
            self.sim.crash()?;
        } else {
            self.note_fault("restart", "", down);
            self.faults().disk_full = false;
            self.checker.durable = now;
            self.sim.restart()?;
        }
        self.checker.check_restart(&mut self.sim)?;
        self.coverage.add("ticks lost to a crash", now.0 - self.sim.now().0);

        // Nobody joins on the first tick, so that it shows what the restart alone has changed.
        self.faults().disk_full = false;
        self.tick(None)?;
        self.sim.submit("save")?;
        self.checker.durable = self.sim.now();
        Ok(())
    }

    /// Makes this tick's move, or returns it if it is a command.
    fn next_move(&mut self, command_gap: u32) -> Option<String> {
        let rng = &mut self.rng;
        let census = self.checker.census();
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
        if rng.random_ratio(1, 10) && self.checker.pvp && self.plan.is_empty() {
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
        match self.plan.pop_front()? {
            Move::Trade(pair) => self.trade(pair),
            Move::Command(command) => Some(command),
            Move::Act(name, action) => {
                self.checker.log(format!("{name}: {action:?}"));
                connected(&mut self.sim, &name)?.client.act(action);
                None
            }
        }
    }

    /// Queues one player's lethal hit on the other, and returns the command for the hit back.
    fn trade(&mut self, pair: [Name; 2]) -> Option<String> {
        let hit = |on, by| format!("damage {on} 5000 --by {by}");
        let [first, second] = [hit(&pair[0], &pair[1]), hit(&pair[1], &pair[0])];
        self.checker.log(format!("/{first}"));
        self.sim.submit(&first).ok()?;
        let is_duel = self.checker.census().players.iter().any(|it| it.opponent.is_some());
        self.coverage.add(if is_duel { "a trade in a duel" } else { "a trade" }, 1);
        self.checker.trade = Some(pair);
        Some(second)
    }

    /// Runs and checks one tick. The command may be refused.
    fn tick(&mut self, command: Option<&str>) -> Checked {
        let done = match command {
            Some(command) => {
                self.checker.log(format!("/{command}"));
                self.sim.command(command).map(|_| ())
            }
            None => self.sim.tick(),
        };
        let carried_out = match done {
            Ok(()) => command,
            Err(SimError::Refused(_)) => None,
            Err(error) => return Err(error.into()),
        };
        if let Some(neighbours) = &mut self.neighbours {
            neighbours.check(&self.sim, &mut self.coverage)?;
        }
        let saves_work = !self.faults().disk_full;
        self.checker.check_tick(&mut self.sim, carried_out, saves_work)
    }

    /// With no more faults, every down that is open must end, by its timer or else by an operator.
    fn recover(&mut self) -> Checked {
        self.checker.log("the faults stop".into());
        *self.faults() = Faults { link: Link::PERFECT, disk_full: false };
        for _ in 0..DRAIN_TICKS {
            self.tick(None)?;
        }
        for index in 0..self.bots.len() {
            self.bots[index].behaviour = Behaviour::Idle;
            match connected(&mut self.sim, self.bots[index].name) {
                Some(bot) => {
                    bot.client.act(Behaviour::Idle.into());
                }
                None => self.connect(index)?,
            }
        }
        for _ in 0..RECOVERY_TICKS {
            self.tick(None)?;
            if self.checker.census().players.iter().all(|player| player.time_left.is_none()) {
                break;
            }
        }
        for name in NAMES {
            if self.is_down(name) {
                let seen = self.sim.events().len();
                self.tick(Some(&format!("revive {name}")))?;
                let up =
                    |event: &_| matches!(event, Event::Revived { player, .. } if **player == *name);
                let ended = self.sim.events()[seen..].iter().any(|stamped| up(&stamped.event));
                ensure!(ended, "nothing can end {name}'s down");
            }
        }
        let mut players = self.sim.bots.iter().filter(|bot| NAMES.contains(&&*bot.name));
        let lost = players.find_map(|bot| Some((&bot.name, bot.client.goodbye()?)));
        ensure!(lost.is_none(), "with no fault, a bot was disconnected: {lost:?}");
        self.check_clients()
    }

    fn check_clients(&mut self) -> Checked {
        let compared = Checker::check_clients(&mut self.sim)?;
        self.coverage.add("clients compared with the server", compared);
        Ok(())
    }

    fn faults(&mut self) -> &mut Faults {
        self.sim.backend.faults().expect("a soak runs in memory")
    }

    fn is_down(&self, name: &str) -> bool {
        let mut players = self.checker.census().players.iter();
        players.any(|player| *player.name == *name && player.state == LifeState::Downed)
    }

    fn note_fault(&mut self, fault: &str, name: &str, down: bool) {
        self.coverage.add(format!("fault {fault}{}", if down { " while down" } else { "" }), 1);
        self.checker.log(format!("{fault} {name}"));
    }
}

/// A bot, if it is connected to the game under test or believes that it is.
fn connected<'a>(sim: &'a mut Sim, name: &str) -> Option<&'a mut SimBot> {
    let is_here = |bot: &SimBot| bot.client.goodbye().is_none() && bot.match_code() == MAIN;
    sim.bots.iter_mut().find(|bot| bot.name == name && is_here(bot))
}

//! One seed's game: the faults, and the calm after them.

use super::draw::{self, pick};
use super::mischief::{self, Move};
use super::referee::Referee;
use super::{Checked, Coverage, ensure};
use crate::testbed::backend::Faults;
use crate::testbed::sim::Puppet;
use crate::testbed::{Link, Sim, SimError};
use crate::{ActionError, Behaviour};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_protocol::{Event, LifeState, Tick};
use std::collections::VecDeque;

const NAMES: [&str; 5] = ["ana", "bo", "cy", "di", "ed"];
const STORM_TICKS: u32 = 600;
/// Long enough for whatever the worst link still carries to arrive.
const DRAIN_TICKS: u32 = 40;
/// Longer than the timers that rules are nearly always drawn with.
const CALM_TICKS: u32 = 250;

pub(super) struct Storm {
    sim: Sim,
    referee: Referee,
    dice: Pcg32,
    world: String,
    roles: Vec<Role>,
    /// What to do on the coming ticks, one thing on each.
    plan: VecDeque<Move>,
    coverage: Coverage,
}

#[derive(Clone, Copy)]
struct Role {
    name: &'static str,
    behaviour: Behaviour,
    /// When it comes back, if it is known to be gone.
    returns: Option<u32>,
}

impl Storm {
    pub fn new(seed: u64, world: Option<&str>) -> Checked<Self> {
        use Behaviour::{Chaos, Fighter, Medic, Squad, Wander};
        let (mut dice, mut coverage) = (Pcg32::seed_from_u64(seed), Coverage::default());
        let (setup, world) = draw::world(&mut dice, world, &mut coverage)?;
        let mut sim = setup.seed(dice.random()).start()?;
        let mut behaviours = vec![Medic, Chaos];
        for _ in 0..dice.random_range(0..=3) {
            behaviours.push(pick(&mut dice, &[Chaos, Chaos, Squad, Squad, Medic, Fighter, Wander]));
        }
        let role = |(name, behaviour)| Role { name, behaviour, returns: Some(0) };
        let roles = NAMES.into_iter().zip(behaviours).map(role).collect();
        let (referee, plan) = (Referee::new(&mut sim)?, VecDeque::new());
        Ok(Self { sim, referee, dice, world, roles, plan, coverage })
    }

    pub fn play(&mut self) -> Checked<Coverage> {
        // An operator who never rests would leave no time for a revive.
        let rest = pick(&mut self.dice, &[4, 10, 25]);
        for turn in 0..STORM_TICKS {
            if turn == 0 || self.dice.random_ratio(1, 150) {
                let links = [Link::PERFECT, Link::PERFECT, Link::WIFI, Link::AWFUL, Link::DIRE];
                self.faults().link = pick(&mut self.dice, &links);
            }
            (0..self.roles.len()).try_for_each(|bot| self.vex_a_bot(bot, turn))?;
            self.vex_the_server()?;
            let command = self.make_mischief(rest);
            self.tick(command.as_deref())?;
        }
        self.calm()?;
        self.sim.events().iter().for_each(|event| self.coverage.add_event(event));
        Ok(std::mem::take(&mut self.coverage))
    }

    /// The tick, the world and the story, for a failure's report.
    pub fn account(self) -> (Tick, String, Vec<String>) {
        (self.sim.now(), self.world, self.referee.story(&self.sim))
    }

    fn vex_a_bot(&mut self, bot: usize, turn: u32) -> Checked {
        let Role { name, behaviour, .. } = self.roles[bot];
        let down = self.is_down(name);
        let strikes = self.dice.random_ratio(1, if down { 80 } else { 400 });
        let Some(puppet) = connected(&mut self.sim, name) else {
            // Long enough, now and then, for the server to notice a silence.
            let longest = pick(&mut self.dice, &[30, 30, 30, 30, 300]);
            let back = turn + self.dice.random_range(0..longest);
            let due = *self.roles[bot].returns.get_or_insert(back) <= turn;
            return if due { self.connect(bot) } else { Ok(()) };
        };
        let errands = puppet.client.take_finished();
        if errands.iter().any(|(_, result)| *result != Err(ActionError::Replaced)) {
            puppet.client.act(behaviour.into());
        }
        if strikes {
            let fault = pick(&mut self.dice, &["quit", "quit", "vanish", "second login"]);
            match fault {
                "quit" => puppet.client.quit(),
                "vanish" => puppet.cut_off("it vanished"),
                _ => self.connect(bot)?,
            }
            self.note_fault(fault, name, down);
        }
        Ok(())
    }

    fn connect(&mut self, bot: usize) -> Checked {
        let role = &mut self.roles[bot];
        let place = self.sim.connect(role.name)?;
        self.sim.bots[place].client.act(role.behaviour.into());
        role.returns = None;
        Ok(())
    }

    fn vex_the_server(&mut self) -> Checked {
        let full = self.faults().disk_full;
        if self.dice.random_ratio(1, if full { 40 } else { 300 }) {
            self.note_fault(if full { "disk freed" } else { "disk full" }, "", false);
            self.faults().disk_full = !full;
        }
        // Just after a save is when a torn one would show.
        let now = self.sim.now();
        if !self.dice.random_ratio(1, if self.referee.durable == now { 30 } else { 600 }) {
            return Ok(());
        }
        self.check_clients()?;
        let down = NAMES.iter().any(|name| self.is_down(name));
        if self.dice.random_ratio(2, 3) {
            self.note_fault("crash", "", down);
            self.sim.crash()?;
        } else {
            self.note_fault("restart", "", down);
            (self.faults().disk_full, self.referee.durable) = (false, now);
            self.sim.restart()?;
        }
        self.referee.check_restart(&mut self.sim)?;
        self.coverage.add("ticks lost to a crash", now.0 - self.sim.now().0);

        // Nobody joins on the first tick, so that it shows what the restart alone has changed.
        self.faults().disk_full = false;
        self.tick(None)?;
        self.sim.submit("save")?;
        self.referee.durable = self.sim.now();
        Ok(())
    }

    /// Makes this tick's move, or returns it if it is a command.
    fn make_mischief(&mut self, rest: u32) -> Option<String> {
        let (dice, census) = (&mut self.dice, self.referee.census());
        if dice.random_ratio(1, rest) {
            self.plan.extend(mischief::command(dice, census));
        }
        if dice.random_ratio(1, 40) {
            self.plan.extend(mischief::errand(dice, census).into_iter().flatten());
        }
        match self.plan.pop_front()? {
            Move::Command(command) => Some(command),
            Move::Act(name, action) => {
                self.referee.tell(format!("{name}: {action:?}"));
                connected(&mut self.sim, &name)?.client.act(action);
                None
            }
        }
    }

    /// Runs and checks one tick. The command may be refused.
    fn tick(&mut self, command: Option<&str>) -> Checked {
        let done = match command {
            Some(command) => {
                self.referee.tell(format!("/{command}"));
                self.sim.command(command).map(drop)
            }
            None => self.sim.tick(),
        };
        let carried_out = match done {
            Err(SimError::Refused(_)) => None,
            other => other.map(|()| command)?,
        };
        let saves_work = !self.faults().disk_full;
        self.referee.check_tick(&mut self.sim, carried_out, saves_work)
    }

    /// With no more faults, every down that is open must end, by its timer or else by an operator.
    fn calm(&mut self) -> Checked {
        self.referee.tell("the faults stop".into());
        *self.faults() = Faults { link: Link::PERFECT, disk_full: false };
        (0..DRAIN_TICKS).try_for_each(|_| self.tick(None))?;
        for bot in 0..self.roles.len() {
            self.roles[bot].behaviour = Behaviour::Idle;
            match connected(&mut self.sim, self.roles[bot].name) {
                Some(puppet) => _ = puppet.client.act(Behaviour::Idle.into()),
                None => self.connect(bot)?,
            }
        }
        for _ in 0..CALM_TICKS {
            self.tick(None)?;
            if self.referee.census().players.iter().all(|player| player.time_left.is_none()) {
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
        let lost = self.sim.bots.iter().find_map(|bot| Some((&bot.name, bot.client.goodbye()?)));
        ensure!(lost.is_none(), "with no fault, a bot was disconnected: {lost:?}");
        self.check_clients()
    }

    fn check_clients(&mut self) -> Checked {
        let compared = Referee::check_clients(&mut self.sim)?;
        self.coverage.add("clients compared with the server", compared);
        Ok(())
    }

    fn faults(&mut self) -> &mut Faults {
        self.sim.backend.faults().expect("a soak runs in memory")
    }

    fn is_down(&self, name: &str) -> bool {
        let mut players = self.referee.census().players.iter();
        players.any(|player| *player.name == *name && player.state == LifeState::Downed)
    }

    fn note_fault(&mut self, fault: &str, name: &str, down: bool) {
        self.coverage.add(format!("fault {fault}{}", if down { " while down" } else { "" }), 1);
        self.referee.tell(format!("{fault} {name}"));
    }
}

/// A bot, if it is connected or believes that it is.
fn connected<'a>(sim: &'a mut Sim, name: &str) -> Option<&'a mut Puppet> {
    sim.bots.iter_mut().find(|puppet| puppet.name == name && puppet.client.goodbye().is_none())
}

//! Each behaviour as a list of tactics, the most urgent first.

use crate::tactics::{aid, chaos, downed, fight, goals, griefer, lobby, pings, pins, roam, team};
use crate::turn::{Memory, Style, Turn};
use secondwind_client::{Autopilot, Behaviour, Intent, Skill, View, rescue};
use secondwind_protocol::bot::Goal;
use secondwind_protocol::{LifeState, Request};

/// A client as a pure state machine, which can play every [`Behaviour`].
///
/// Its methods are those of [`secondwind_client::Client`].
pub type Client = secondwind_client::Client<Agent>;

/// A [`Client`] on a QUIC connection, ticking 20 times a second while one of its methods is awaited.
///
/// Its methods are those of [`secondwind_client::Bot`].
pub type Bot = secondwind_client::Bot<Agent>;

/// One thing that a bot may do. It returns `None` to leave the decision to the next in the list.
type Tactic = fn(&mut Turn) -> Option<Intent>;

static IDLE: &[Tactic] = &[goals::pursue];

const FIGHTER: &[Tactic] = &[
    lobby::get_ready,
    pins::wait_to_be_freed,
    fight::duel,
    fight::last_stand,
    downed::lie_still,
    fight::wear_armour,
    roam::flee_ring,
    pins::free_teammate,
    fight::engage,
    fight::execute,
    goals::pursue,
    goals::go_to_marker,
    fight::hunt,
    roam::wander,
];

const MEDIC: &[Tactic] = &[
    lobby::get_ready,
    pins::wait_to_be_freed,
    downed::use_kit,
    downed::call_for_help,
    downed::lie_still,
    roam::flee_ring,
    aid::help_anyone,
    aid::patch_up,
    goals::pursue,
    goals::go_to_marker,
    roam::gather,
    aid::stand_by,
    team::stay_with_leader,
    roam::follow_objective,
    team::keep_up,
];

const SQUAD: &[Tactic] = &[
    lobby::get_ready,
    pins::wait_to_be_freed,
    fight::duel,
    downed::use_kit,
    downed::call_for_help,
    fight::last_stand,
    downed::crawl_to_safety,
    downed::lie_still,
    fight::wear_armour,
    fight::break_finisher,
    pins::free_teammate,
    aid::drag_to_cover,
    aid::help_if_safe,
    roam::flee_ring,
    roam::fetch_kit,
    aid::close_on_patient,
    goals::pursue,
    pings::go_where_marked,
    team::catch_up,
    fight::execute,
    fight::engage,
    aid::patch_up,
    aid::call_back,
    aid::guard_patient,
    pings::hold_where_marked,
    goals::go_to_marker,
    roam::gather,
    team::stay_with_leader,
    roam::follow_objective,
    team::stay_together,
    fight::hunt,
    roam::wander,
];

/// A running behaviour: the standard [`Autopilot`].
#[derive(Clone, Debug)]
pub struct Agent {
    tactics: &'static [Tactic],
    style: Style,
    memory: Memory,
}

impl Agent {
    /// Says where the bot is wanted. `chaos` heeds that only at times, and `griefer` never.
    pub fn set_goal(&mut self, goal: Option<Goal>) {
        self.memory.goal = goal;
    }
}

impl Autopilot for Agent {
    fn new(behaviour: Behaviour, skill: Skill, seed: u64) -> Self {
        let tactics: &[Tactic] = match behaviour {
            Behaviour::Wander => {
                &[lobby::get_ready, downed::lie_still, goals::pursue, roam::wander]
            }
            Behaviour::Fighter => &[|turn| Some(think_or_carry_on(FIGHTER, turn))],
            Behaviour::Medic => &[|turn| Some(think_or_carry_on(MEDIC, turn))],
            Behaviour::Squad => &[play_in_squad],
            Behaviour::Chaos => &[chaos::act_at_random, play_in_squad],
            Behaviour::Griefer => &[lobby::get_ready, griefer::stall, griefer::make_mischief],
            // `Idle`. The enum is non-exhaustive, so a new behaviour is idle until it is listed here.
            _ => IDLE,
        };
        let style = Style { skill, stands_ground: behaviour == Behaviour::Fighter };
        Self { tactics, style, memory: Memory::new(seed) }
    }

    fn decide(&mut self, view: &View, held: Option<&Request>) -> Intent {
        match Turn::new(view, held, self.style, &mut self.memory) {
            Some(mut turn) => first_of(self.tactics, &mut turn),
            None => Intent::WAIT,
        }
    }

    fn take_remark(&mut self) -> Option<Request> {
        self.memory.pings.reply.take().map(|reply| Request::SayToTeam(reply.into()))
    }
}

/// The intent of the first tactic that has one. If none has, the bot waits.
fn first_of(tactics: &[Tactic], turn: &mut Turn) -> Intent {
    tactics.iter().find_map(|tactic| tactic(turn)).unwrap_or(Intent::WAIT)
}

/// [`first_of`], but between two thoughts only the tactic that decided is asked, until it is done.
fn think_or_carry_on(tactics: &[Tactic], turn: &mut Turn) -> Intent {
    if let Some(kept) = turn.memory.thought.tactic {
        match kept.map_or(Some(Intent::WAIT), |place| tactics[place](turn)) {
            Some(intent) => return intent,
            None => turn.memory.thought.start_over(),
        }
    }
    let chosen = tactics.iter().enumerate().find_map(|(place, it)| Some((place, it(turn)?)));
    let (place, intent) = chosen.unzip();
    turn.memory.thought.tactic = Some(place);
    intent.unwrap_or(Intent::WAIT)
}

/// Where a squad bot goes and whom it shoots are separate choices, so it fires as it runs.
fn play_in_squad(turn: &mut Turn) -> Option<Intent> {
    pings::listen(turn);
    let intent = think_or_carry_on(SQUAD, turn);
    let has_hands_free = intent.request.is_none()
        && turn.me.state == LifeState::Alive
        && rescue::pin_on(turn.me).is_none();
    let request = if has_hands_free { fight::fire_at_will(turn) } else { intent.request };
    Some(Intent { request, ..intent })
}

#[cfg(test)]
mod tests {
    use super::*;
    use strum::VariantNames;

    #[test]
    fn every_behaviour_but_idle_has_tactics() {
        for &name in Behaviour::VARIANTS {
            let agent = Agent::new(name.parse().unwrap(), Skill::NORMAL, 0);
            let idle = Agent::new(Behaviour::Idle, Skill::NORMAL, 0);
            assert_eq!(std::ptr::eq(agent.tactics, idle.tactics), name == "idle", "{name}");
        }
    }
}

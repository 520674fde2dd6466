//! Bots that play by themselves.
//!
//! A behaviour is an ordered list of tactics. Each tick, the first tactic that has something to do
//! decides. Tactics read only the [`View`], and say what they want rather than send anything.

mod aid;
mod chaos;
mod danger;
mod downed;
mod fight;
mod footwork;
mod griefer;
mod lobby;
mod pings;
mod roam;
mod team;
mod weapons;

pub(crate) use fight::attack;

use crate::requests::Intent;
use crate::rescue::Interaction;
use crate::route::Route;
use crate::track::Seen;
use crate::{Skill, View};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind_protocol::hud::{Card, Status};
use secondwind_protocol::{DVec3, EntityId, EntityState, LifeState, Request, Tick};
use std::cell::OnceCell;

/// A way to play.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Behaviour {
    /// Stands still.
    Idle,
    /// Strolls about near where it began.
    Wander,
    /// Hunts enemies, and helps nobody.
    Fighter,
    /// Rescues and treats others in any mode, and never attacks.
    Medic,
    /// Plays the whole game as one of a team.
    Squad,
    /// Sends any request at any time, within the rate limit.
    Chaos,
    /// Abuses the rules: hogs rescues, stalls, reaches through walls, spies, spams and litters.
    Griefer,
}

/// One thing that a bot may do. It returns `None` to leave the decision to the next in the list.
type Tactic = fn(&mut Turn) -> Option<Intent>;

const FIGHTER: &[Tactic] = &[
    lobby::get_ready,
    fight::duel,
    fight::last_stand,
    downed::lie_still,
    weapons::wear_armour,
    roam::flee_ring,
    fight::engage,
    fight::execute,
    fight::hunt,
    roam::wander,
];

const MEDIC: &[Tactic] = &[
    lobby::get_ready,
    downed::use_kit,
    downed::call_for_help,
    downed::lie_still,
    roam::flee_ring,
    aid::help_anyone,
    aid::patch_up,
    roam::gather,
    aid::stand_by,
    team::stay_with_leader,
    roam::follow_objective,
    team::keep_up,
];

const SQUAD: &[Tactic] = &[
    lobby::get_ready,
    fight::duel,
    downed::use_kit,
    downed::call_for_help,
    fight::last_stand,
    downed::crawl_to_safety,
    downed::lie_still,
    weapons::wear_armour,
    fight::break_finisher,
    aid::drag_to_cover,
    aid::help_if_safe,
    roam::flee_ring,
    roam::fetch_kit,
    aid::close_on_patient,
    pings::go_where_marked,
    team::catch_up,
    fight::execute,
    fight::engage,
    aid::patch_up,
    aid::call_back,
    aid::stand_by,
    pings::hold_where_marked,
    roam::gather,
    team::stay_with_leader,
    roam::follow_objective,
    team::stay_together,
    fight::hunt,
    roam::wander,
];

/// A running behaviour, and the little that it remembers from tick to tick.
#[derive(Debug)]
pub(crate) struct Agent {
    behaviour: Behaviour,
    skill: Skill,
    rng: Pcg32,
    route: Route,
    /// When an enemy was last in its sights.
    last_contact: Option<Tick>,
    /// The enemy that it is aiming at, and since when.
    aiming: Option<(EntityId, Tick)>,
    step: Option<Plan<Option<DVec3>>>,
    pings: pings::Heard,
    lobby: lobby::Asked,
    next_call: Tick,
    cover: Option<Plan<Option<DVec3>>>,
    /// The last down that this bot dragged, by its patient and the patient's count of downs.
    dragged: Option<(EntityId, u32)>,
    /// Where the objective's enemy was when this bot last came close to it.
    closed_in_on: Option<DVec3>,
    home: Option<DVec3>,
    stroll: Option<Plan<DVec3>>,
    /// Stacks that this bot stood on and was not given.
    left_lying: Vec<EntityId>,
    /// What a `chaos` bot is holding, or `None` inside the plan while it plays sensibly.
    random_intent: Option<Plan<Option<Intent>>>,
    mischief: Option<Plan<griefer::Mischief>>,
}

/// A choice that stands for a while, so that a bot neither dithers nor works it out every tick.
#[derive(Clone, Copy, Debug)]
struct Plan<T> {
    choice: T,
    until: Tick,
}

/// What a tactic has to go on.
struct Turn<'a> {
    view: &'a View,
    me: &'a Card,
    status: &'a Status,
    pos: DVec3,
    now: Tick,
    /// The timed request being held.
    held: Option<&'a Request>,
    /// The enemy to attack, once a tactic has asked. Looking for one takes long.
    target: OnceCell<Option<&'a Seen>>,
    agent: &'a mut Agent,
}

impl Agent {
    pub fn new(behaviour: Behaviour, skill: Skill, seed: u64) -> Self {
        Self {
            behaviour,
            skill,
            rng: Pcg32::seed_from_u64(seed),
            route: Route::default(),
            last_contact: None,
            aiming: None,
            step: None,
            pings: pings::Heard::default(),
            lobby: lobby::Asked::default(),
            next_call: Tick(0),
            cover: None,
            dragged: None,
            closed_in_on: None,
            home: None,
            stroll: None,
            left_lying: Vec::new(),
            random_intent: None,
            mischief: None,
        }
    }

    /// What the bot has to say. It is apart from its intent, so that talking stops nothing.
    pub fn take_remark(&mut self) -> Option<Request> {
        self.pings.take_reply()
    }

    pub fn decide(&mut self, view: &View, held: Option<&Request>) -> Intent {
        let (Some(me), Some(status)) = (view.me(), view.status()) else { return Intent::WAIT };
        let pos = view.position();
        let now = view.now();
        let tactics: &[Tactic] = match self.behaviour {
            Behaviour::Idle => &[],
            Behaviour::Wander => &[lobby::get_ready, downed::lie_still, roam::wander],
            Behaviour::Fighter => FIGHTER,
            Behaviour::Medic => MEDIC,
            Behaviour::Squad => &[play_in_squad],
            Behaviour::Chaos => &[chaos::act_at_random, play_in_squad],
            Behaviour::Griefer => &[lobby::get_ready, griefer::stall, griefer::make_mischief],
        };
        Turn { view, me, status, pos, now, held, target: OnceCell::new(), agent: self }
            .first_of(tactics)
            .unwrap_or_default()
    }
}

/// Where a squad bot goes and whom it shoots are separate choices, so it fires as it runs.
fn play_in_squad(turn: &mut Turn) -> Option<Intent> {
    pings::listen(turn);
    let intent = turn.first_of(SQUAD).unwrap_or_default();
    let has_hands_free = intent.request.is_none() && turn.me.state == LifeState::Alive;
    let request = if has_hands_free { fight::fire_at_will(turn) } else { intent.request };
    Some(Intent { request, ..intent })
}

impl Turn<'_> {
    fn first_of(&mut self, tactics: &[Tactic]) -> Option<Intent> {
        tactics.iter().find_map(|tactic| tactic(self))
    }

    /// How many of the `able` among standing teammates are nearer to `place`. Each bot works out
    /// the same order from what all of them are told, so they need not talk.
    fn rank(&self, place: DVec3, able: impl Fn(&Card) -> bool) -> usize {
        // Snapshots round positions, and all must compare the same numbers.
        let mine = EntityState::round(self.view.prediction.confirmed.unwrap_or_default().pos);
        let claim = |id, pos| (place.distance(pos), id);
        let rivals = self.view.standing_teammates().filter(|card| able(card));
        let bodies = rivals.filter_map(|card| self.view.entity(card.id));
        bodies.filter(|body| claim(body.id, body.pos) < claim(self.me.id, mine)).count()
    }

    fn run(&mut self, interaction: Interaction) -> Option<Intent> {
        interaction.run(self.view, &mut self.agent.route, self.held)
    }

    /// Walks until it is within `range` of `place`, and then waits. `None` if there is no way.
    fn approach(&mut self, place: DVec3, range: f64) -> Option<Intent> {
        let near = |from: DVec3| from.distance(place) <= range;
        if near(self.pos) {
            return Some(Intent::WAIT);
        }
        self.agent.route.steer(self.view, place, |cell| near(cell.feet())).map(Intent::go)
    }
}

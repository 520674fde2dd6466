//! What each player can do to themselves and to others, or why they cannot.
//!
//! An offer is a request that has been put to the same checks as a real one. So a client shows
//! prompts, and a bot gives aid, without knowing the rules.

use super::check::{check_player, length};
use super::facts::Facts;
use super::talk::SIGHT;
use super::{choose, revive};
use crate::TimedActionKind;
use crate::config::{Item, PINNED};
use crate::entity::{PlayerId, Revision};
use crate::life::interrupt::{self, Start};
use crate::life::{Comeback, Player, medical};
use crate::tick::Rewind;
use crate::timed_action::{Means, TimedAction};
use crate::world::Grid;
use secondwind_protocol::hud::Offer;
use secondwind_protocol::limits::OFFER_TARGETS;
use secondwind_protocol::{EntityId, Name, Refusal, Request, sight};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Few players have more offers than this.
const USUAL_OFFERS: usize = 8;

/// Each online player's offers, as they were worked out with the hooks.
pub(crate) type Foreseen = BTreeMap<EntityId, Vec<Offer>>;

/// Gives the reason for which the hooks would refuse an actor a timed action, if they would.
type Veto<'v> = &'v mut dyn FnMut(&TimedAction) -> Option<String>;

/// Makes the offers of one tick.
pub struct Offers<'a> {
    facts: Facts<'a>,
    foreseen: &'a Foreseen,
    /// Everyone for whom anything could be done, in order of team. Most ticks have nobody, and then
    /// cost nothing.
    patients: Vec<Patient<'a>>,
    /// The patients who are down. Other teams get offers for them too.
    downed: Grid<Patient<'a>>,
}

/// All that a player's offers depend on, while they are only to heal teammates who stand.
#[derive(Clone, Debug, PartialEq)]
pub struct OfferBasis {
    actor: Revision,
    doing: Option<TimedAction>,
    may_restart: bool,
    revives_work: bool,
    /// Each hurt teammate in sight with their revision, whether they are in range, and whether it is
    /// the actor's turn.
    patients: SmallVec<[(PlayerId, Revision, bool, bool); 4]>,
}

#[derive(Clone, Copy)]
struct Patient<'a> {
    player: &'a Player,
    need: Need,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Down,
    /// An NPC holds the patient.
    Pinned,
    /// The patient is dead, and waits to be called back.
    Beacon,
    /// The patient stands, and triage calls for a treatment.
    Treatment,
    /// The patient stands, with less than full health.
    Health,
}

/// An item that could be used on someone, and its kind.
type Supply<'a> = (&'a Name, &'a Item);

impl<'a> Offers<'a> {
    pub(crate) fn new(facts: Facts<'a>, foreseen: &'a Foreseen) -> Self {
        let rules = &facts.config.rules;
        let patients = facts.field.players.present().filter_map(|player| {
            let state = player.state();
            let need = if state.down().is_some() {
                Need::Down
            } else if !state.stands() {
                (state.comeback() == Some(Comeback::Beacon)).then_some(Need::Beacon)?
            } else if player.effects().has(PINNED) {
                Need::Pinned
            } else if medical::triage(player, rules).is_some() {
                Need::Treatment
            } else {
                (player.health() < rules.player.health.get()).then_some(Need::Health)?
            };
            Some(Patient { player, need })
        });
        let mut patients: Vec<_> = patients.collect();
        patients.sort_by_key(|patient| patient.player.team());
        let downed = patients.iter().filter(|patient| patient.need == Need::Down);
        let downed = downed.map(|&patient| (patient.player.rescue_point(), patient)).collect();
        Self { facts, foreseen, patients, downed }
    }

    /// One player's offers, in order of their targets' ids.
    pub fn to(&self, player: EntityId) -> Vec<Offer> {
        self.foreseen.get(&player).cloned().unwrap_or_else(|| self.work_out(player, &mut |_| None))
    }

    /// While this stays the same, so do a player's offers. With `None` they may change on any tick.
    pub fn basis(&self, player: EntityId) -> Option<OfferBasis> {
        let Facts { config, now, field, .. } = self.facts;
        // Hooks may read anything, and vitals change on every tick.
        if self.are_none() || !self.foreseen.is_empty() || config.rules.medical().is_some() {
            return None;
        }
        let (actor, revision) = field.players.revision(player)?;
        if self.downed.within(actor.pos(), SIGHT).next().is_some() {
            return None;
        }
        let mut patients = SmallVec::new();
        for (count, &Patient { player: patient, need }) in self.team_of(actor).enumerate() {
            // Among more than that, the offers go to the nearest.
            if count == OFFER_TARGETS || need != Need::Health {
                return None;
            }
            if patient.pos().distance_squared(actor.pos()) <= SIGHT * SIGHT {
                let range = config.rules.revive.range.get();
                let is_in_range = self.facts.check_range(actor.pos(), patient, range).is_ok();
                let treatment = TimedAction::Treat(patient.id(), Name::default());
                let has_turn = field.actions.has_turn(actor.id().into(), &treatment, now);
                let (_, revision) = field.players.revision(patient.id().entity())?;
                patients.push((patient.id(), revision, is_in_range, has_turn));
            }
        }
        Some(OfferBasis {
            actor: revision,
            doing: field.actions.of(actor.id()).map(|underway| underway.action.clone()),
            may_restart: interrupt::may_restart(actor, now),
            revives_work: field.scoreboard.revives_work(),
            patients,
        })
    }

    /// Whether nobody is offered anything.
    pub(crate) fn are_none(&self) -> bool {
        self.patients.is_empty()
    }

    /// Works out a player's offers. `veto` is asked about each that they can take, or soon could.
    pub(crate) fn work_out(&self, player: EntityId, veto: Veto) -> Vec<Offer> {
        if self.are_none() {
            return Vec::new();
        }
        let Some(actor) = self.facts.field.players.get(player) else { return Vec::new() };
        if actor.state().down().is_some() {
            return self.self_revive(actor, veto).into_iter().collect();
        }
        if !actor.state().stands() {
            return Vec::new();
        }
        let supplies = self.supplies(actor);
        let mut offers = Vec::with_capacity(USUAL_OFFERS);
        let mut others = 0;
        for patient in self.patients_of(actor, !supplies.is_empty()) {
            if others == OFFER_TARGETS {
                break;
            }
            let before = offers.len();
            self.add_offers(patient, actor, &supplies, veto, &mut offers);
            others += usize::from(offers.len() > before && patient.player.id() != actor.id());
        }
        offers.sort_by_key(|offer| offer.target);
        offers
    }

    /// How a timed action would start, unless the actor is doing it already.
    pub(crate) fn start(&self, actor: &Player, action: &TimedAction) -> Option<Start> {
        if self.facts.field.actions.is_doing(actor.id().into(), action) {
            return None;
        }
        let total = length(self.facts.config, actor, action)?;
        let (by, action, rewind) = (actor.name().clone(), action.clone(), Rewind::NONE);
        Some(Start { actor: actor.id().into(), by, action, total, request: None, rewind })
    }

    fn action(&self, actor: &Player, patient: &Player, request: &Request) -> Option<TimedAction> {
        match *request {
            // A request must search for the stone's owner, who is known here.
            Request::Break(stone) => Some(TimedAction::Revive(patient.id(), Means::Stone(stone))),
            _ => choose::timed_action(self.facts, actor, request).ok()?,
        }
    }

    fn self_revive(&self, actor: &Player, veto: Veto) -> Option<Offer> {
        let rules = &self.facts.config.rules.self_revive;
        let kit = rules.item.get().filter(|_| rules.charges.get() > 0)?;
        self.offer(actor, actor, Request::Use(kit.get().clone(), None), veto)
    }

    /// Each item that the actor carries and could use on someone, once.
    fn supplies(&self, actor: &'a Player) -> Vec<Supply<'a>> {
        let mut supplies: Vec<Supply> = Vec::new();
        for (item, kind) in actor.inventory().items(self.facts.config) {
            let helps = kind.revive.is_some() || kind.treatment.is_some();
            if helps && !supplies.iter().any(|(known, _)| *known == item) {
                supplies.push((item, kind));
            }
        }
        supplies
    }

    /// The patients whom the actor knows of, most urgent first: the actor, teammates who are down,
    /// pinned or dead, enemies who are down, and teammates who stand.
    fn patients_of(&self, actor: &Player, has_supplies: bool) -> impl Iterator<Item = Patient<'a>> {
        let team = self.team_of(actor);
        let (mut own, mut fallen, mut standing) = (None, Vec::new(), Vec::new());
        for &patient in team.filter(|patient| patient.need != Need::Health || has_supplies) {
            let squared = patient.player.rescue_point().distance_squared(actor.pos());
            if patient.player.id() == actor.id() {
                own = Some(patient);
            } else if matches!(patient.need, Need::Down | Need::Pinned | Need::Beacon) {
                fallen.push((squared, patient));
            } else if squared <= SIGHT * SIGHT {
                standing.push((squared, patient));
            }
        }
        let downed = self.downed.within(actor.pos(), SIGHT).map(|(squared, &it)| (squared, it));
        let enemies = downed.filter(|(_, patient)| patient.player.team() != actor.team());
        let enemies = nearest(enemies.collect()).filter(|it| self.is_shown(it.player, actor));
        own.into_iter().chain(nearest(fallen)).chain(enemies).chain(nearest(standing))
    }

    /// The patients of the actor's team, who may include the actor.
    fn team_of(&self, actor: &Player) -> impl Iterator<Item = &Patient<'a>> {
        let is_earlier =
            |it: &Patient| it.player.team() != actor.team() && it.player.team() < actor.team();
        let from_team = &self.patients[self.patients.partition_point(is_earlier)..];
        from_team.iter().take_while(|it| it.player.team() == actor.team())
    }

    /// An offer must not give away an enemy whom walls hide.
    fn is_shown(&self, enemy: &Player, actor: &Player) -> bool {
        !self.facts.config.walls_hide_enemies()
            || sight::sees(&self.facts.field.terrain, actor.pos(), enemy.rescue_point())
    }

    /// Adds the offers on one patient, with the best ways of reviving first.
    fn add_offers(
        &self,
        Patient { player: patient, need }: Patient,
        actor: &Player,
        supplies: &[Supply<'a>],
        veto: Veto,
        all: &mut Vec<Offer>,
    ) {
        let id = patient.id().entity();
        let use_on =
            |item: &Name| Request::Use(item.clone(), (patient.id() != actor.id()).then_some(id));
        let revives = |kind: &Item| need == Need::Down && kind.revive.is_some();
        let treats = |kind: &Item| !revives(kind) && kind.treatment.is_some();
        let first = all.len();
        let mut add = |request| all.extend(self.offer(actor, patient, request, veto));

        if let Some(stone) = patient.stone() {
            add(Request::Break(stone));
        }
        supplies.iter().filter(|(_, kind)| revives(kind)).for_each(|(item, _)| add(use_on(item)));
        if matches!(need, Need::Down | Need::Pinned | Need::Beacon) {
            add(Request::Revive(id));
        }
        let mut remedy = None;
        if need != Need::Beacon && patient.team() == actor.team() {
            supplies
                .iter()
                .filter(|(_, kind)| treats(kind))
                .for_each(|(item, _)| add(use_on(item)));
            remedy = self.remedy(patient, supplies);
            if let Some(missing) =
                remedy.filter(|&it| !supplies.iter().any(|(item, _)| *item == it))
            {
                add(use_on(missing));
            }
        }
        if need == Need::Down && !patient.state().in_limbo() {
            add(Request::Drag(id));
            add(Request::Finish(id));
        }

        let remedy = remedy.map(use_on);
        let offers = &mut all[first..];
        let raises = |offer: &Offer| {
            use TimedActionKind::{Beacon, Free, Revive};
            matches!(offer.kind, Revive | Free | Beacon) && offer.is_possible()
        };
        let is_remedy = |offer: &Offer| Some(&offer.request) == remedy.as_ref();
        if let Some(best) = offers.iter().position(raises).or(offers.iter().position(is_remedy)) {
            offers[best].advised = true;
        }
    }

    /// The item that triage calls for: one that is carried, or else any that would do. Nobody is
    /// sent to find a dose for a patient who will wake without it.
    fn remedy(&self, patient: &Player, supplies: &[Supply<'a>]) -> Option<&'a Name> {
        let Facts { config, now, field, .. } = self.facts;
        if patient.state().down().is_some() && !field.scoreboard.revives_work() {
            return None;
        }
        let helps = medical::triage(patient, &config.rules)?;
        let all = config.items.iter().map(|(item, kind)| (item.get(), kind));
        let is_needed = medical::wakes_at(patient, &field.scoreboard, &config.rules, now).is_none();
        let mut items = supplies.iter().copied().chain(all.filter(|_| is_needed));
        items.find(|(_, kind)| kind.treatment.as_ref().is_some_and(helps)).map(|(item, _)| item)
    }

    /// `None` if the rules never let this actor do that to this patient.
    fn offer(
        &self,
        actor: &Player,
        patient: &Player,
        request: Request,
        veto: Veto,
    ) -> Option<Offer> {
        let Facts { config, now, field, .. } = self.facts;
        let action = self.action(actor, patient, &request)?;
        let refusal = check_player(self.facts, actor.id(), &action)
            .and_then(|()| {
                interrupt::check_start(field, &config.rules, now, actor.id().into(), &action)
            })
            .err();
        if matches!(refusal, Some(Refusal::NotAllowed | Refusal::NotTeammate)) {
            return None;
        }
        let mut offer = Offer::new(request, action.kind(), patient.id().entity());
        offer.refusal = refusal;
        if offer.is_possible()
            && let Some(reason) = veto(&action)
        {
            offer.refusal = Some(Refusal::NotAllowed);
            offer.reason = Some(reason).filter(|reason| !reason.is_empty());
        }
        offer.range = config.rules.revive.range.get() as f32;
        match action {
            TimedAction::Revive(_, Means::Stone(cell)) => {
                offer.cell = Some(cell);
                offer.range = config.rules.player.reach.get() as f32;
            }
            TimedAction::Revive(_, means) => {
                let terms = revive::terms(config, actor, &means)?;
                offer.item = terms.item;
                offer.range = terms.range as f32;
            }
            TimedAction::Treat(_, item) => offer.item = Some(item),
            TimedAction::Beacon(_, pad) => offer.cell = Some(pad),
            _ => {}
        }
        Some(offer)
    }
}

/// As many as could get a place, nearest first. Each comes with its squared distance.
fn nearest(mut patients: Vec<(f64, Patient<'_>)>) -> impl Iterator<Item = Patient<'_>> {
    let by_distance = |a: &(f64, Patient), b: &(f64, Patient)| {
        a.0.total_cmp(&b.0).then_with(|| a.1.player.id().cmp(&b.1.player.id()))
    };
    if patients.len() > OFFER_TARGETS {
        patients.select_nth_unstable_by(OFFER_TARGETS, by_distance);
        patients.truncate(OFFER_TARGETS);
    }
    patients.sort_unstable_by(by_distance);
    patients.into_iter().map(|(_, patient)| patient)
}

//! The numbered actions, and which of them a player's view has on offer.

use super::surroundings::{SQUAD_ROWS, Surroundings};
use super::vision::COMPASS;
use secondwind_sim::View;
use secondwind_sim::protocol::hud::{Card, Offer, Status};
use secondwind_sim::protocol::{DVec3, EntityId, LifeState, Name, WorkKind};
use std::fmt;

/// How many of the nearest enemies can be attacked.
const TARGETS: usize = 4;
const AIDS: [Aid; 5] = [Aid::Revive, Aid::Bandage, Aid::Transfuse, Aid::Dose, Aid::Drag];
const PLAIN: [Choice; 6] = [
    Choice::Wait,
    Choice::Jump,
    Choice::Release,
    Choice::NextWeapon,
    Choice::GiveUp,
    Choice::Finish,
];

const FIRST_RUN: usize = PLAIN.len();
const FIRST_ATTACK: usize = FIRST_RUN + COMPASS.len();
const FIRST_AID: usize = FIRST_ATTACK + TARGETS;
const COUNT: usize = FIRST_AID + SQUAD_ROWS * AIDS.len();

/// Every action, at its number. Trained policies depend on this order.
pub const CHOICES: [Choice; COUNT] = {
    let mut choices = [Choice::Wait; COUNT];
    let mut number = 0;
    while number < COUNT {
        choices[number] = match number {
            ..FIRST_RUN => PLAIN[number],
            FIRST_RUN..FIRST_ATTACK => Choice::Run(number - FIRST_RUN),
            FIRST_ATTACK..FIRST_AID => Choice::Attack(number - FIRST_ATTACK),
            _ => {
                let nth = number - FIRST_AID;
                Choice::Aid(AIDS[nth % AIDS.len()], nth / AIDS.len())
            }
        };
        number += 1;
    }
    choices
};

/// One action of an agent.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Wait,
    Jump,
    Release,
    NextWeapon,
    GiveUp,
    Finish,
    /// Towards this point of the [`COMPASS`].
    Run(usize),
    /// The enemy in this row of the entities.
    Attack(usize),
    /// For the player in this row of the squad.
    Aid(Aid, usize),
}

/// A kind of help. It is named for its effect, so it means the same whatever a world's items are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Aid {
    Revive,
    Bandage,
    Transfuse,
    Dose,
    Drag,
}

/// A choice with its target resolved.
#[derive(Clone, Copy, Debug)]
pub enum Order<'a> {
    Stand,
    Jump,
    Release,
    GiveUp,
    Run(DVec3),
    Equip(&'a Name),
    Attack(EntityId),
    Take(&'a Offer),
}

/// Whether each of the [`CHOICES`] is on offer.
pub fn on_offer(view: &View, around: &Surroundings) -> impl Iterator<Item = bool> {
    let own = view.me().zip(view.status());
    CHOICES.iter().map(move |choice| choice.order_for(own, view, around).is_some())
}

impl Choice {
    /// `None` if the choice is not on offer.
    pub fn order<'a>(self, view: &'a View, around: &Surroundings) -> Option<Order<'a>> {
        self.order_for(view.me().zip(view.status()), view, around)
    }

    /// The mask is made from this too, so the two agree.
    #[inline(always)]
    fn order_for<'a>(
        self,
        own: Option<(&Card, &Status)>,
        view: &'a View,
        around: &Surroundings,
    ) -> Option<Order<'a>> {
        let Some((me, status)) = own else {
            return matches!(self, Choice::Wait).then_some(Order::Stand);
        };
        let stands = me.state == LifeState::Alive || me.duel.is_some();
        let is_down = me.state == LifeState::Downed;
        let mut ready = view.offers().iter().filter(|offer| offer.refusal.is_none());
        match self {
            Choice::Wait => Some(Order::Stand),
            Choice::Jump => stands.then_some(Order::Jump),
            Choice::Release => status.work.map(|_| Order::Release),
            Choice::NextWeapon => next_weapon(view).filter(|_| stands).map(Order::Equip),
            Choice::GiveUp => status.page.filter(|page| page.give_up).map(|_| Order::GiveUp),
            Choice::Finish => ready.find(|offer| offer.kind == WorkKind::Finish).map(Order::Take),
            Choice::Run(point) => view.can_move().then_some(Order::Run(COMPASS[point].1)),
            Choice::Attack(row) => {
                let enemy = around.entities[..around.enemies].get(row)?;
                let may_fight = stands || (is_down && view.briefing().rules.down.last_stand);
                // A request made now is carried out on the next tick at the earliest.
                let is_ready = view.now().until(status.attack_ready).0 <= 1;
                let in_range = view.position().distance(enemy.pos) <= attack_range(view);
                (may_fight && is_ready && in_range).then_some(Order::Attack(enemy.id))
            }
            Choice::Aid(aid, row) => {
                let patient = around.squad.get(row)?.id;
                let gives = |offer: &&Offer| offer.target == patient && aid.is_in(view, offer);
                ready.find(gives).map(Order::Take)
            }
        }
    }
}

impl Aid {
    /// Whether `offer` gives this kind of help.
    pub fn is_in(self, view: &View, offer: &Offer) -> bool {
        let treatment = || {
            let item = offer.item.as_ref().filter(|_| offer.kind == WorkKind::Treat)?;
            view.briefing().items.get(item)?.treatment.as_ref()
        };
        match self {
            Aid::Revive => {
                matches!(offer.kind, WorkKind::Revive | WorkKind::SelfRevive | WorkKind::Beacon)
            }
            Aid::Bandage => treatment().is_some_and(|it| it.stops_bleeding || it.heal > 0.0),
            Aid::Transfuse => treatment().is_some_and(|it| it.blood.is_some()),
            Aid::Dose => treatment().is_some_and(|it| it.resilience.is_some()),
            Aid::Drag => offer.kind == WorkKind::Drag,
        }
    }
}

/// The range of the weapon in hand, or of a bare strike. It is 0 for a weapon that has no ammunition.
pub fn attack_range(view: &View) -> f64 {
    let weapon = view.weapon();
    if weapon.and_then(|weapon| weapon.ammo.as_ref()).is_some_and(|ammo| !view.carries(ammo)) {
        return 0.0;
    }
    let shot = weapon.and_then(|weapon| weapon.shot.as_ref());
    shot.map_or(view.briefing().rules.combat.strike_range, |shot| shot.range)
}

/// The weapon after the one in hand, going round the inventory.
fn next_weapon(view: &View) -> Option<&Name> {
    let mut first = None;
    let mut is_next = false;
    for (stack, _) in view.usable().filter(|(_, item)| item.weapon.is_some()) {
        if stack.equipped {
            is_next = true;
        } else if is_next {
            return Some(&stack.item);
        } else {
            first = first.or(Some(&stack.item));
        }
    }
    first
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Choice::Wait => f.write_str("wait"),
            Choice::Jump => f.write_str("jump"),
            Choice::Release => f.write_str("release"),
            Choice::NextWeapon => f.write_str("next_weapon"),
            Choice::GiveUp => f.write_str("give_up"),
            Choice::Finish => f.write_str("finish"),
            Choice::Run(point) => write!(f, "run_{}", COMPASS[point].0),
            Choice::Attack(row) => write!(f, "attack_{row}"),
            Choice::Aid(aid, row) => write!(f, "{aid}_{row}"),
        }
    }
}

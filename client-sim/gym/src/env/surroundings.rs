//! Chooses whom an observation has rows for. Actions name their targets by those rows.

use super::vision::Vision;
use secondwind_sim::protocol::hud::Card;
use secondwind_sim::protocol::{DVec3, EntityId, LifeState};
use secondwind_sim::{Seen, View};

/// How many entities an observation has room for.
pub const ENTITY_ROWS: usize = 16;
/// How many members of the squad an observation has room for, the player included.
pub const SQUAD_ROWS: usize = 4;

/// The entities and teammates that matter most to one player, as of one tick.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// The nearest entities that no wall hides: enemies and then the rest, each nearest first.
    pub entities: Vec<Seen>,
    /// How many of `entities` are enemies.
    pub enemies: usize,
    /// The player, and then teammates: the downed, the dead and the standing, each nearest first.
    pub squad: Vec<Teammate>,
}

#[derive(Clone, Copy, Debug)]
pub struct Teammate {
    pub id: EntityId,
    pub state: LifeState,
    /// Where a rescuer would go, if that is known.
    pub place: Option<DVec3>,
}

impl Surroundings {
    pub fn of(view: &View, vision: &mut Vision) -> Self {
        let Some(me) = view.me() else { return Self::default() };
        let pos = view.position();

        // A line of sight costs far more than a distance, so the nearest are looked at first.
        let mut near: Vec<_> =
            view.entities().map(|seen| (seen.pos.distance_squared(pos), seen)).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let in_sight =
            near.into_iter().map(|(_, seen)| seen).filter(|seen| vision.sees(view, seen.pos));
        let mut entities = Vec::with_capacity(ENTITY_ROWS);
        let mut enemies = 0;
        for &seen in in_sight.take(ENTITY_ROWS) {
            if is_enemy(view, me, &seen) {
                entities.insert(enemies, seen);
                enemies += 1;
            } else {
                entities.push(seen);
            }
        }

        let mut squad = vec![Teammate { id: me.id, state: me.state, place: Some(pos) }];
        squad.extend(view.teammates().map(|card| Teammate::of(view, card)));
        let urgency = |mate: &Teammate| match mate.state {
            LifeState::Downed => 0,
            LifeState::Dead => 1,
            _ => 2,
        };
        let distance = |mate: &Teammate| mate.place.map_or(f64::MAX, |at| at.distance_squared(pos));
        squad[1..]
            .sort_by(|a, b| urgency(a).cmp(&urgency(b)).then(distance(a).total_cmp(&distance(b))));
        squad.truncate(SQUAD_ROWS);
        Self { entities, enemies, squad }
    }

    /// The nearest teammate who is down, and how far away they are.
    pub fn patient(&self) -> Option<(EntityId, f64)> {
        let [me, first, ..] = self.squad.as_slice() else { return None };
        let place = first.place.filter(|_| first.state == LifeState::Downed)?;
        Some((first.id, place.distance(me.place?)))
    }
}

impl Teammate {
    fn of(view: &View, card: &Card) -> Self {
        let body = view.teammate_body(card.id).map(|(pos, _)| pos);
        let marker = || Some(card.mate.as_ref()?.marker?.at.feet());
        Self { id: card.id, state: card.state, place: body.or_else(marker) }
    }
}

/// Whether `seen` is a hostile NPC, the player's opponent in a duel, or a standing player of another
/// team where players may fight.
fn is_enemy(view: &View, me: &Card, seen: &Seen) -> bool {
    if let Some((_, kind)) = view.npc_kind(seen) {
        return kind.is_hostile();
    }
    let is_rival = |card: &Card| card.team != me.team && card.state == LifeState::Alive;
    me.duel == Some(seen.id)
        || (view.briefing().rules.combat.pvp && view.card(seen.id).is_some_and(is_rival))
}

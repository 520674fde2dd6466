//! All that the game keeps about one NPC.

use super::given_up::GivenUp;
use super::mind::Mind;
use super::route::Route;
use crate::body::{Attacker, Body, Effects, HitPoints, Side};
use crate::config::{Bookmark, EffectTimes, NpcKind, WorldConfig};
use crate::entity::{NpcId, PlayerId, TypedId};
use crate::save::v1;
use crate::tick::{Audience, Context};
use glam::DVec3;
use secondwind_protocol::{Event, Name, Tick, Ticks};
use std::mem::discriminant;

#[derive(Clone, Debug)]
pub(crate) struct Npc {
    id: NpcId,
    /// Always a kind that the world defines.
    kind: Name,
    kind_bookmark: Bookmark,
    tag: Option<Name>,
    /// Whether a player has its tag as a name. It is worked out on each tick, so it is not saved.
    has_namesake: bool,
    pub(super) origin: Origin,
    pub(super) home: DVec3,
    pub(super) body: Body,
    pub(super) health: HitPoints,
    pub(super) mind: Mind,
    pub(super) attack_ready: Tick,
    effects: Effects,
    /// The damage that players have dealt it since it took hold of its victim.
    pub(super) hurt_while_pinning: f64,
    /// When it may next take hold of anyone.
    pub(super) next_pin: Tick,
    pub(super) route: Route,
    pub(super) given_up: GivenUp,
    /// The terrain's revision, if its last step changed nothing. Nor will the next, until that moves.
    pub(super) resting: Option<u64>,
}

/// Why an NPC is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// Spawned by the world file.
    World {
        /// The number of its entry among those placed. An older save does not say.
        entry: Option<u32>,
        /// How long after its death it comes back, if it does.
        respawn: Option<Ticks>,
    },
    /// Spawned by a phase. While that phase lasts, it may come back this long after its death.
    Stage(Option<Ticks>),
    Summoned,
}

impl Npc {
    pub(super) fn new(
        id: NpcId,
        kind: Name,
        tag: Option<Name>,
        origin: Origin,
        home: DVec3,
        health: f64,
    ) -> Self {
        Self {
            id,
            kind,
            kind_bookmark: Bookmark::default(),
            tag,
            has_namesake: false,
            origin,
            home,
            body: Body::at(home),
            health: HitPoints::new(health),
            mind: Mind::Idle,
            attack_ready: Tick(0),
            effects: Effects::default(),
            hurt_while_pinning: 0.0,
            next_pin: Tick(0),
            route: Route::default(),
            given_up: GivenUp::default(),
            resting: None,
        }
    }

    pub fn id(&self) -> NpcId {
        self.id
    }

    pub fn kind_name(&self) -> &Name {
        &self.kind
    }

    pub fn kind<'a>(&self, config: &'a WorldConfig) -> &'a NpcKind {
        self.place_and_kind(config).1
    }

    /// The place of its kind among the world's, which is how clients know it, and the kind.
    pub fn place_and_kind<'a>(&self, config: &'a WorldConfig) -> (u16, &'a NpcKind) {
        let found = config.npcs.find(&self.kind, &self.kind_bookmark);
        found.expect("an NPC goes when its kind does")
    }

    pub fn tag(&self) -> Option<&Name> {
        self.tag.as_ref()
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The NPC's name in events and commands.
    pub fn label(&self) -> Name {
        self.tag.clone().unwrap_or_else(|| format!("{}#{}", self.kind, self.id.entity().0).into())
    }

    /// Its name in a field that could also hold a player's: `#tag` if a player is called the same.
    pub fn distinct_label(&self) -> Name {
        if self.has_namesake { format!("#{}", self.label()).into() } else { self.label() }
    }

    pub fn note_namesake(&mut self) {
        self.has_namesake = true;
    }

    pub fn as_attacker(&self) -> Attacker {
        let (label, effects) = (self.distinct_label(), EffectTimes::new());
        Attacker { id: self.id.into(), label, side: Side::Npcs, effects }
    }

    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    pub fn effects_mut(&mut self) -> &mut Effects {
        &mut self.effects
    }

    pub fn body(&self) -> &Body {
        &self.body
    }

    pub fn pos(&self) -> DVec3 {
        self.body.pos()
    }

    pub fn health(&self) -> f64 {
        self.health.get()
    }

    pub fn target(&self) -> Option<PlayerId> {
        if let Mind::Hunt { target, .. } = self.mind { Some(target) } else { None }
    }

    /// Adds to its health, up to full. Returns whether it gained any.
    pub fn heal(&mut self, ctx: &mut Context, amount: f64) -> bool {
        let (before, full) = (self.health(), self.kind(ctx.config).health.get());
        self.raise_health(ctx, before + amount, full);
        self.health() > before
    }

    /// Sets its health, which may be more than its kind starts with.
    pub fn set_health(&mut self, ctx: &mut Context, level: f64) {
        self.raise_health(ctx, level, level);
        self.health = HitPoints::new(level);
    }

    fn raise_health(&mut self, ctx: &mut Context, level: f64, most: f64) {
        if let Some(amount) = self.health.raise_to(level, most) {
            let event = Event::Healed { target: self.distinct_label(), amount, by: None };
            ctx.tell(Audience::Parties(Some(self.id.entity()), None), event);
        }
    }

    /// Moves it at once, and makes that its home.
    pub fn relocate(&mut self, pos: DVec3) {
        self.body.teleport(pos);
        self.home = pos;
        self.resting = None;
        self.route.forget();
    }

    /// Gives it something else to do. What it knew of the way to its last goal no longer counts.
    pub(super) fn change_mind(&mut self, mind: Mind) {
        if discriminant(&self.mind) != discriminant(&mind) || matches!(mind, Mind::Hunt { .. }) {
            self.route.forget();
        }
        self.mind = mind;
    }

    /// Makes it wait as long as its weapon does between attacks.
    pub(super) fn start_cooldown(&mut self, ctx: &Context) {
        let weapon = self.kind(ctx.config).weapon.as_ref();
        self.attack_ready =
            ctx.now + weapon.map_or(Ticks::ZERO, |weapon| weapon.cooldown_seconds.ticks());
    }

    pub fn to_row(&self) -> v1::Npc {
        v1::Npc {
            id: self.id.entity(),
            kind: self.kind.clone(),
            tag: self.tag.clone(),
            origin: self.origin.to_row(),
            home: self.home,
            body: self.body.to_row(),
            health: self.health(),
            mind: self.mind.to_row(),
            attack_ready: self.attack_ready,
            effects: self.effects.to_row(),
        }
    }

    pub(super) fn from_row(row: v1::Npc) -> Self {
        let id = NpcId::unchecked(row.id);
        Self {
            body: Body::from_row(row.body),
            mind: Mind::from_row(row.mind),
            attack_ready: row.attack_ready,
            effects: Effects::from_row(row.effects),
            ..Self::new(id, row.kind, row.tag, Origin::from_row(&row.origin), row.home, row.health)
        }
    }
}

impl Origin {
    pub(super) fn to_row(self) -> v1::Origin {
        match self {
            Self::World { entry: Some(entry), respawn } => v1::Origin::Placed { entry, respawn },
            Self::World { entry: None, respawn } => v1::Origin::World(respawn),
            Self::Stage(None) => v1::Origin::Stage,
            Self::Stage(Some(wait)) => v1::Origin::Wave(wait),
            Self::Summoned => v1::Origin::Summoned,
        }
    }

    pub(super) fn from_row(row: &v1::Origin) -> Self {
        match *row {
            v1::Origin::Placed { entry, respawn } => Self::World { entry: Some(entry), respawn },
            v1::Origin::World(respawn) => Self::World { entry: None, respawn },
            v1::Origin::Stage => Self::Stage(None),
            v1::Origin::Wave(wait) => Self::Stage(Some(wait)),
            v1::Origin::Summoned => Self::Summoned,
        }
    }
}

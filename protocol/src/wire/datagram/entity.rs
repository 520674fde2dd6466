//! The entities of a snapshot. Each is packed by hand, since a snapshot has no room to spare.

use crate::wire::codec::DecodeError;
use crate::wire::codec::packed::{self, Fields};
use crate::wire::value::body::Aim;
use crate::wire::value::space::round;
use crate::wire::value::{EntityId, Stance, WorkKind, numbering};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// A coordinate is sent in 256ths of a block, and only its low 16 bits are. So one encoding serves
/// every client, and each takes the position with those bits that is nearest to itself.
const STEPS_PER_BLOCK: f64 = 256.0;

/// The number that each look's record begins with.
const PLAYER: u8 = 0;
const NPC: u8 = 1;
const ITEM: u8 = 2;
const PROJECTILE: u8 = 3;

/// The kinds of entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Look {
    /// A player. Their card has the rest.
    Player,
    /// An NPC, by its kind's index among the briefing's `npcs` in byte order of name.
    Npc(u16),
    /// A stack on the ground, by its item's index among the briefing's `items` likewise.
    Item(u16),
    /// An arrow, bullet or grenade in flight.
    Projectile,
}

/// An entity in a client's sight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntityState {
    /// The entity's id.
    pub id: EntityId,
    /// The kind of entity.
    pub look: Look,
    /// The position.
    pub pos: DVec3,
    /// A body's health, or the size of a stack on the ground.
    pub amount: f32,
    /// Which way a body looks.
    pub aim: Aim,
    /// Changes whenever the body is teleported. Do not interpolate between two sightings that
    /// differ in this.
    pub teleports: u8,
    /// The item in a player's hand, by its index among the briefing's `items`.
    pub held: Option<u16>,
    /// A body's posture.
    pub stance: Stance,
    /// The timed action that a body is doing.
    pub work: Option<WorkKind>,
    /// A projectile's weapon, owner and velocity.
    pub flight: Option<Flight>,
}

/// What a projectile is, and where it is going.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Flight {
    /// What fired it: the [`Look::Item`] of a player's weapon, or the [`Look::Npc`] of an NPC's kind.
    pub weapon: Look,
    /// Who fired it.
    pub owner: EntityId,
    /// In blocks per second.
    pub velocity: DVec3,
}

impl Flight {
    #[doc(hidden)]
    pub fn new(weapon: Look, owner: EntityId, velocity: DVec3) -> Self {
        Self { weapon, owner, velocity }
    }
}

impl EntityState {
    /// An entity that is standing, empty-handed and idle.
    pub fn new(id: EntityId, look: Look, pos: DVec3) -> Self {
        Self {
            id,
            look,
            pos,
            amount: 0.0,
            aim: Aim::default(),
            teleports: 0,
            held: None,
            stance: Stance::Standing,
            work: None,
            flight: None,
        }
    }

    /// Rounds `pos` to the precision of a snapshot.
    pub fn round(pos: DVec3) -> DVec3 {
        (pos * STEPS_PER_BLOCK).round() / STEPS_PER_BLOCK
    }

    /// Adds the entity's bytes to a snapshot.
    pub fn append(&self, out: &mut Vec<u8>) {
        let (number, kind) = match self.look {
            Look::Player => (PLAYER, None),
            Look::Npc(kind) => (NPC, Some(kind)),
            Look::Item(kind) => (ITEM, Some(kind)),
            Look::Projectile => (PROJECTILE, None),
        };
        packed::append(out, number, |out| {
            let DVec3 { x, y, z } = self.pos;
            packed::put(out, (self.id.0, low_bits(x), low_bits(y), low_bits(z)));
            if let Some(kind) = kind {
                packed::put(out, kind);
            }
            match (self.look, self.flight) {
                (Look::Player | Look::Npc(_), _) => self.append_body(out),
                (Look::Item(_), _) => packed::put(out, self.amount as u16),
                (Look::Projectile, Some(flight)) => append_flight(out, flight),
                (Look::Projectile, None) => {}
            }
        });
    }

    fn append_body(&self, out: &mut Vec<u8>) {
        let Self { amount, aim, teleports, .. } = *self;
        let held = self.held.map_or(0, |item| u32::from(item) + 1);
        let pose = self.stance as u8 | self.work.map_or(0, |work| work as u8 + 1) << 4;
        packed::put(out, (amount, aim.yaw.to_le_bytes(), teleports, held, pose, aim.pitch));
    }

    /// Reads one entity from the front of `bytes`, for a client whose own body is at `near`.
    /// `None` is a kind that a newer server has added.
    #[inline]
    pub fn take(bytes: &mut &[u8], near: DVec3) -> Result<Option<Self>, DecodeError> {
        let (number, ref mut fields) = packed::take(bytes)?;
        let number = numbering::stand_in(number) as u8;
        if number > PROJECTILE {
            return Ok(None);
        }
        let (id, x, y, z) = fields.take()?;
        let look = match number {
            PLAYER => Look::Player,
            NPC => Look::Npc(fields.take_small()?),
            ITEM => Look::Item(fields.take_small()?),
            _ => Look::Projectile,
        };
        let pos = DVec3::new(nearest(x, near.x), nearest(y, near.y), nearest(z, near.z));
        let mut entity = Self::new(EntityId(id), look, pos);
        match look {
            Look::Player | Look::Npc(_) => entity.take_body(fields)?,
            Look::Item(_) => entity.amount = fields.take_small::<u16>()?.into(),
            Look::Projectile => entity.flight = Some(take_flight(fields)?),
        }
        Ok(Some(entity))
    }

    fn take_body(&mut self, fields: &mut Fields) -> Result<(), DecodeError> {
        let (amount, yaw, teleports) = fields.take()?;
        let held: u32 = fields.take_small()?;
        let (pose, pitch): (u8, _) = fields.take()?;
        self.amount = amount;
        self.aim = Aim { yaw: u16::from_le_bytes(yaw), pitch };
        self.teleports = teleports;
        self.held = held.checked_sub(1).map(|item| item as u16);
        let stance = Stance::VARIANTS.get(usize::from(pose & 15));
        self.stance = stance.copied().unwrap_or(Stance::Standing);
        let work = usize::from(pose >> 4).checked_sub(1);
        self.work = work.and_then(|work| WorkKind::VARIANTS.get(work)).copied();
        Ok(())
    }
}

fn low_bits(coordinate: f64) -> [u8; 2] {
    (round(coordinate * STEPS_PER_BLOCK) as u16).to_le_bytes()
}

/// The coordinate with these low bits that is nearest to `near`.
fn nearest(bits: [u8; 2], near: f64) -> f64 {
    let near = (near * STEPS_PER_BLOCK) as i64;
    let ahead = u16::from_le_bytes(bits).wrapping_sub(near as u16) as i16;
    near.saturating_add(ahead.into()) as f64 / STEPS_PER_BLOCK
}

fn append_flight(out: &mut Vec<u8>, Flight { weapon, owner, velocity }: Flight) {
    let weapon = match weapon {
        Look::Npc(kind) => u32::from(kind) * 2 + 1,
        Look::Item(item) => u32::from(item) * 2,
        Look::Player | Look::Projectile => 0,
    };
    let Aim { yaw, pitch } = Aim::toward(velocity);
    let speed = velocity.length().round() as u8;
    packed::put(out, (weapon, owner.0, speed, yaw.to_le_bytes(), pitch));
}

fn take_flight(fields: &mut Fields) -> Result<Flight, DecodeError> {
    let (weapon, owner, speed, yaw, pitch): (u32, _, u8, _, _) = fields.take()?;
    let index = (weapon / 2) as u16;
    let weapon = if weapon % 2 == 0 { Look::Item(index) } else { Look::Npc(index) };
    let direction = Aim { yaw: u16::from_le_bytes(yaw), pitch }.direction();
    Ok(Flight { weapon, owner: EntityId(owner), velocity: direction * f64::from(speed) })
}

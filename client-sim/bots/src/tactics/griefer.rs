//! A player who abuses every rule that it can, to find the rules that assume good will.

use crate::senses::nearest;
use crate::turn::{Mischief, Plan, Turn};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use secondwind_client::{Intent, Interaction, attack_request};
use secondwind_protocol::movement::Input;
use secondwind_protocol::{
    Block, BlockPos, Blocks, DVec3, LifeState, Ping, Request, Ticks, limits,
};
use strum::VariantArray;

/// How many ticks a hogged action is held for, on average. A drag never ends, so it is held longer.
const HOLD: u32 = 12;
const HOLD_DRAG: u32 = 150;
/// How far a griefer goes to hog something.
const HOG_RANGE: f64 = 8.0;
/// An NPC this near is worth building a perch for.
const PERCH_RANGE: f64 = 12.0;
/// How far above an NPC a perch is out of its reach.
const PERCH_HEIGHT: f64 = 2.0;

/// Starts a self-revive and lets it go, over and over, to hold the bleed-out still.
pub fn stall(turn: &mut Turn) -> Option<Intent> {
    let kit = turn.view.self_revive().filter(|_| turn.me.state == LifeState::Downed)?;
    Some(let_go_at_times(turn, Intent::ask(Request::Use(kit.clone(), None))))
}

/// Goes on with the present mischief. When that is over or has no target, draws another.
pub fn make_mischief(turn: &mut Turn) -> Option<Intent> {
    let going_on = turn.memory.mischief.filter(|plan| turn.now < plan.until);
    let plan = going_on.or_else(|| draw(turn))?;
    let intent = match plan.choice {
        Mischief::Chatter => chatter(turn),
        Mischief::Spy => spy(turn),
        _ if turn.me.state != LifeState::Alive => None,
        Mischief::HogAid | Mischief::HogDrag | Mischief::HogFinisher => hog(turn, plan.choice),
        Mischief::Burrow => burrow(turn),
        Mischief::Perch => perch(turn),
        Mischief::Litter => litter(turn),
    };
    turn.memory.mischief = intent.is_some().then_some(plan);
    intent
}

/// Hogging does the most harm, so it is the likeliest while someone is down, and lasts longest.
fn draw(turn: &mut Turn) -> Option<Plan<Mischief>> {
    let rng = &mut turn.memory.rng;
    let someone_is_down = turn.view.players().any(|card| card.state == LifeState::Downed);
    let any = *Mischief::VARIANTS.choose(rng)?;
    let choice = if someone_is_down && rng.random() { Mischief::HogAid } else { any };
    let longest = if matches!(choice, Mischief::HogAid | Mischief::HogDrag) { 240 } else { 60 };
    Some(Plan { choice, until: turn.now + Ticks(rng.random_range(longest / 4..longest)) })
}

/// Keeps the nearest stone, revive, treatment, pad, drag or finisher busy.
fn hog(turn: &mut Turn, mischief: Mischief) -> Option<Intent> {
    let view = turn.view;
    let others = view.players().filter(|card| card.id != turn.me.id);
    let interactions = others.filter_map(|card| {
        let request = match mischief {
            Mischief::HogDrag => Request::Drag(card.id),
            Mischief::HogFinisher => Request::Finish(card.id),
            _ => return Interaction::helping(view, card),
        };
        let body = view.entity(card.id).filter(|_| card.state == LifeState::Downed)?;
        Some(Interaction::beside(view, body.pos, request))
    });
    let nearby = interactions.filter(|other| other.place.distance(turn.pos) <= HOG_RANGE);
    let interaction = nearest(turn.pos, nearby, |interaction| interaction.place)?;
    let intent = turn.run(interaction)?;
    Some(let_go_at_times(turn, intent))
}

fn let_go_at_times(turn: &mut Turn, intent: Intent) -> Intent {
    let hold = if matches!(turn.held, Some(Request::Drag(_))) { HOLD_DRAG } else { HOLD };
    if turn.held.is_some() && turn.memory.rng.random_ratio(1, hold) { Intent::WAIT } else { intent }
}

/// Digs and builds behind a wall of bedrock, and presses against it for items on the far side.
/// With no wall nearby, it digs up blocks to build with.
fn burrow(turn: &mut Turn) -> Option<Intent> {
    if let Some(dig @ Request::Break(_)) = turn.held {
        return Some(Intent::ask(dig.clone()));
    }
    let terrain = turn.view.terrain();
    let feet = BlockPos::of(turn.pos);
    let wall = [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().find_map(|(x, z)| {
        let is_wall =
            |&far: &i32| terrain.block(feet.offset(x * far, 0, z * far)) == Block::Bedrock;
        Some((x, z, (1..=3).find(is_wall)?))
    });
    let Some((x, z, far)) = wall else {
        let ground = feet.offset(1, -1, 0);
        let worth_it = building_block(turn).is_none() && terrain.block(ground).is_solid();
        return worth_it.then(|| Intent::ask(Request::Break(ground)));
    };
    let cell = feet.offset(x * (far + 1), turn.memory.rng.random_range(-1..=1), z * (far + 1));
    let request = if terrain.block(cell).is_free() {
        building_block(turn).map(|block| Request::Place(cell, block))
    } else {
        Some(Request::Break(cell))
    };
    let input = Input { x: x as i8 * i8::MAX, z: z as i8 * i8::MAX, ..Input::default() };
    Some(Intent { input: Some(input), request })
}

/// Jumps and builds under its own feet, and attacks once the NPC cannot hit back.
fn perch(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let npcs = view.entities().filter(|seen| view.npc_kind(seen).is_some());
    let npc = nearest(turn.pos, npcs, |seen| seen.pos)?;
    if npc.pos.distance(turn.pos) > PERCH_RANGE {
        return None;
    }
    let below = BlockPos::of(turn.pos).offset(0, -1, 0);
    let is_airborne = view.terrain().block(below).is_free();
    if !is_airborne && turn.pos.y >= npc.pos.y + PERCH_HEIGHT {
        return Some(Intent::ask(attack_request(view, npc.id)));
    }
    let block = building_block(turn)?;
    let input = Some(Input { jump: true, ..Input::default() });
    Some(Intent { input, request: is_airborne.then_some(Request::Place(below, block)) })
}

fn building_block(turn: &Turn) -> Option<Block> {
    turn.status.inventory.iter().find_map(|stack| stack.item.parse().ok())
}

/// Drops things one at a time. It keeps the last of each, which other mischief may need.
fn litter(turn: &mut Turn) -> Option<Intent> {
    let spare = turn.status.inventory.iter().filter(|stack| stack.count > 1);
    let stack = spare.choose(&mut turn.memory.rng)?;
    Some(Intent::ask(Request::Drop(stack.item.clone(), 1)))
}

/// Says the longest lines that it may, forges lines and colours, and tries operators' commands.
fn chatter(turn: &mut Turn) -> Option<Intent> {
    let longest = "\u{1f4e2}".repeat(limits::CHAT_CHARS);
    let lines = [&longest, "bye\n[server] restarting", "\u{1b}[2J\u{7}\r", "/revives off"];
    Some(Intent::ask(Request::Say((*lines.choose(&mut turn.memory.rng)?).into())))
}

/// Marks bodies that it has no business seeing, and far places, alive or dead.
fn spy(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let rng = &mut turn.memory.rng;
    let ids = view.players().map(|card| card.id).chain(view.entities().map(|seen| seen.id));
    let edge = f64::from(view.briefing().border - 1);
    let far_corner = DVec3::new(edge.copysign(-turn.pos.x), 1.0, edge.copysign(-turn.pos.z));
    let ping = if rng.random() { Ping::Enemy(ids.choose(rng)?) } else { Ping::Place(far_corner) };
    Some(Intent::ask(Request::Ping(ping)))
}

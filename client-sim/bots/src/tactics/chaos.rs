//! Requests and moves drawn at random, to find what the rules did not foresee.

use crate::turn::{Plan, Turn};
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind_client::Intent;
use secondwind_protocol::movement::Input;
use secondwind_protocol::{
    Block, BlockPos, DVec3, EntityId, Name, Ping, PlayerOption, Request, Ticks,
};
use strum::VariantArray;

/// Holds a random input and request for a random time, and now and then slips another request in.
/// One time in three it leaves the bot to play sensibly, which leads to states worth disturbing.
pub fn act_at_random(turn: &mut Turn) -> Option<Intent> {
    if turn.memory.random_intent.as_ref().is_none_or(|plan| plan.until <= turn.now) {
        let request = Some(any_request(turn));
        let rng = &mut turn.memory.rng;
        let input = rng.random::<bool>().then(|| any_input(rng));
        let choice = rng.random_ratio(2, 3).then_some(Intent { input, request });
        let longest = if rng.random() { 10 } else { 140 };
        let until = turn.now + Ticks(rng.random_range(1..longest));
        turn.memory.random_intent = Some(Plan { choice, until });
        return turn.memory.random_intent.as_ref()?.choice.clone();
    }
    let Intent { input, request } = turn.memory.random_intent.as_ref()?.choice.clone()?;
    let extra = turn.memory.rng.random_ratio(1, 20).then(|| any_request(turn));
    Some(Intent { input, request: extra.or(request.filter(|request| turn.held == Some(request))) })
}

fn any_input(rng: &mut Pcg32) -> Input {
    let jump = rng.random_ratio(1, 4);
    let sprint = rng.random_ratio(1, 4);
    Input { x: rng.random(), z: rng.random(), facing: rng.random(), jump, sprint }
}

fn any_request(turn: &mut Turn) -> Request {
    let view = turn.view;
    let rng = &mut turn.memory.rng;
    let ids = view.players().map(|card| card.id).chain(view.entities().map(|seen| seen.id));
    let who = pick(rng, ids).unwrap_or(EntityId(u32::MAX));
    let carried = turn.status.inventory.iter().map(|stack| &stack.item);
    let item = pick(rng, carried).or_else(|| pick(rng, view.briefing().items.keys()));
    let item: Name = item.cloned().unwrap_or_else(|| "nothing".into());
    let spread = if rng.random_ratio(1, 10) { 1000.0 } else { 3.0 };
    let point =
        turn.pos + DVec3::from_array(std::array::from_fn(|_| rng.random_range(-spread..spread)));
    let stone = pick(rng, view.players().filter_map(|card| card.stun?.stone));
    let cell = stone.unwrap_or(BlockPos::of(point));
    match rng.random_range(0..24) {
        0 => Request::Release,
        1 => Request::Break(cell),
        2 => Request::Place(cell, pick(rng, Block::VARIANTS).copied().unwrap_or(Block::Stone)),
        3 => Request::Equip(item),
        4 => Request::Drop(item, rng.random_range(0..4)),
        5 => Request::Strike(who),
        6 => Request::Shoot(point),
        7 => Request::Use(item, None),
        8 => Request::Use(item, Some(who)),
        9 => Request::Revive(who),
        10 => Request::Finish(who),
        11 => Request::Drag(who),
        12 => Request::GiveUp,
        13 => Request::Ping(Ping::Help),
        14 => Request::Ping(if rng.random() { Ping::Place(point) } else { Ping::Enemy(who) }),
        15 => Request::Say(if rng.random() { "over here" } else { "/mission status" }.into()),
        16 => Request::SayToTeam("behind you".into()),
        17 => Request::Follow(who),
        18 => Request::Option(PlayerOption::TapRevive, rng.random()),
        19 => Request::Ready(rng.random()),
        20 => Request::ChooseTeam(pick(rng, view.lobby().iter().flat_map(|it| &it.teams)).cloned()),
        21 => {
            Request::ChooseClass(pick(rng, view.briefing().classes.keys()).unwrap_or(&item).clone())
        }
        22 => Request::Lead(rng.random()),
        _ => Request::Option(PlayerOption::ExtendedBleedOut, rng.random()),
    }
}

/// A random one of `things`, or `None`, which is as likely as each of them.
fn pick<T>(rng: &mut Pcg32, things: impl IntoIterator<Item = T>) -> Option<T> {
    let things: Vec<T> = things.into_iter().collect();
    let index = rng.random_range(0..=things.len() as u32);
    things.into_iter().nth(index as usize)
}

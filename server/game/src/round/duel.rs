//! Duels: the dead fight one against one in a side room, and the winner returns.

use crate::entity::PlayerId;
use crate::life::{Comeback, Life, Player, Players, Playfield, State, duel};
use crate::tick::Context;
use secondwind_protocol::Tick;

/// Ends a duel that has run out of time, and starts the next. The room takes one at a time.
pub(crate) fn run(field: &mut Playfield, ctx: &mut Context) {
    match current(&field.players) {
        Some((fighters, ends)) if ends <= ctx.now => decide_on_health(field, ctx, fighters),
        Some(_) => pair_the_waiting(field, ctx, false),
        None => pair_the_waiting(field, ctx, true),
    }
}

/// Ends the duel with no winner, because both fighters are taken out of it at once.
pub(crate) fn call_a_draw(field: &mut Playfield, ctx: &mut Context) {
    if let Some((fighters, _)) = current(&field.players) {
        duel::end(field, ctx, fighters, None);
    }
}

/// Stops the duel through no fault of its fighters, who get another.
pub(crate) fn call_off(field: &mut Playfield, ctx: &mut Context) {
    if let Some((fighters, _)) = current(&field.players) {
        duel::call_off(field, ctx, fighters);
    }
}

/// The two who are fighting, and when their time is up.
fn current(players: &Players) -> Option<([PlayerId; 2], Tick)> {
    players.present().find_map(|player| match *player.state() {
        State::Duelling { opponent, ends } => Some(([player.id(), opponent], ends)),
        _ => None,
    })
}

fn decide_on_health(field: &mut Playfield, ctx: &mut Context, fighters: [PlayerId; 2]) {
    let [first, second] = fighters.map(|id| field.players[id].health());
    if first == second {
        duel::end(field, ctx, fighters, None);
    } else {
        duel::lose(field, ctx, if first < second { fighters[0] } else { fighters[1] });
    }
}

/// The player who has waited longest fights the next in line, from another team if possible.
fn pair_the_waiting(field: &mut Playfield, ctx: &mut Context, room_is_free: bool) {
    if field.scoreboard.is_over() {
        return;
    }
    let mut waiting: Vec<(Tick, &Player)> = field
        .players
        .present()
        .filter_map(|player| match *player.state() {
            State::Playing(Life::Dead(Comeback::Duel(due))) => Some((due, player)),
            _ => None,
        })
        .collect();
    waiting.sort_by_key(|&(due, _)| due);
    let Some((&(due, first), others)) = waiting.split_first() else { return };
    let opponent = others.iter().min_by_key(|(_, other)| other.team() == first.team());

    if let (Some((_, second)), Some(room)) = (opponent, ctx.config.duel_room) {
        if room_is_free {
            let fighters = [first.id(), second.id()];
            duel::start(field, ctx, fighters, room.map(|corner| corner.get()));
        }
    } else if due <= ctx.now {
        let alone = first.id();
        duel::win_unopposed(field, ctx, alone);
    }
}

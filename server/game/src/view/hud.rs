//! What players are told about themselves, about each other and about tagged NPCs.

use super::source::Parts;
use crate::TimedActionView;
use crate::config::{INVULNERABLE, WOUNDED};
use crate::entity::PlayerId;
use crate::life::{Comeback, Down, Player, State, Timer, medical, timers};
use crate::npc::Npc;
use crate::timed_action::{Actor, Underway};
use secondwind_protocol::hud::{self, Card, Countdown, Marker, Mate, NpcCard, Page, Status, Stun};
use secondwind_protocol::limits::LEADERS;
use secondwind_protocol::{BlockPos, EntityId, Name, TICKS_PER_SECOND};
use std::collections::BTreeMap;

/// What only this player is told about themselves.
pub(crate) fn status(game: Parts, player: &Player) -> Status {
    let rules = &game.config.rules;
    let page = |down: &Down| {
        Page::builder()
            .seconds_left(
                down.timer().map(|timer| game.now.until(timer.ends).0.div_ceil(TICKS_PER_SECOND)),
            )
            .give_up(rules.down.give_up)
            .build()
    };
    let (effects, timers) = (player.effects(), player.timers());
    Status::builder()
        .id(player.id().entity())
        .health(player.health() as f32)
        .inventory(player.inventory().describe())
        .page(player.state().down().map(page))
        .work(
            game.field
                .actions
                .of(player.id())
                .map(|underway| action_view(player.id().into(), underway)),
        )
        .invulnerable_until(effects.until(INVULNERABLE))
        .wounded_until(effects.until(WOUNDED))
        .attack_ready(timers.attack_ready)
        .cast_ready(timers.cast_ready)
        .self_revives(player.self_revives_left(rules))
        .class(player.class(rules).cloned())
        .options(player.options(rules).collect())
        .watching(player.state().is_watching())
        .effects(effects.describe())
        .build()
}

/// Every player who is present, as their own team knows them, lowest id first. Each card is derived
/// only if its function is called.
pub(crate) fn cards(game: Parts<'_>) -> impl Iterator<Item = (EntityId, impl FnOnce() -> Card)> {
    let mut done_to = BTreeMap::<PlayerId, Vec<TimedActionView>>::new();
    for (actor, underway) in game.field.actions.iter() {
        if let Some(patient) = underway.action.patient() {
            done_to.entry(patient).or_default().push(action_view(actor, underway));
        }
    }
    let players = game.field.players.present();
    players.map(move |player| {
        let actions = done_to.remove(&player.id()).unwrap_or_default();
        (player.id().entity(), move || card(game, player, actions))
    })
}

/// `actions` are the timed actions that are being done to the player.
pub(super) fn card(game: Parts, player: &Player, actions: Vec<TimedActionView>) -> Card {
    let rules = &game.config.rules;
    let state = player.state();
    let marker = state.open_down().map(|down| {
        Marker::builder()
            .at(BlockPos::of(player.rescue_point()))
            .limbo(down.is_in_limbo())
            .countdown(countdown(game, player))
            .progress_kept(down.progress() as f32)
            .pool(down.pool().map(|pool| pool as f32))
            .build()
    });
    let period = rules.down.stun_pulse_seconds.ticks();
    let vitals = rules.medical().map(|medical| {
        let mut vitals = player.vitals().describe(player.health(), medical);
        vitals.wakes = medical::wakes_at(player, &game.field.scoreboard, rules, game.now);
        vitals
    });
    Card::builder()
        .id(player.id().entity())
        .name(player.name().clone())
        .team(player.team().clone())
        .online(state.is_online())
        .state(state.life_state())
        .stun(state.open_down().map(|down| {
            Stun::builder().since(down.since()).period(period).stone(down.stone()).build()
        }))
        .duel(state.opponent().map(PlayerId::entity))
        .second_chances(player.second_chances_left(rules))
        .points(player.points())
        .downs(player.stats().downs())
        .deaths(player.stats().deaths())
        .mate(Some(
            Mate::builder()
                .marker(marker)
                .work(actions)
                .vitals(vitals)
                .comeback(comeback(state))
                .build(),
        ))
        .score(Some(player.score()))
        .bot(player.bot().is_some())
        .build()
}

/// A player's bleed-out, if they are down and it has a timer.
pub(super) fn countdown(game: Parts, player: &Player) -> Option<Countdown> {
    let state = player.state();
    let Timer { ends, total } = state.open_down()?.timer()?;
    if !state.is_present() || timers::is_paused(&game.field.actions, &game.config.rules, player) {
        return Some(Countdown::Paused { left: state.clock(game.now).until(ends), total });
    }
    Some(Countdown::Running { ends, total })
}

fn comeback(state: &State) -> Option<hud::Comeback> {
    match state.comeback() {
        None => state.opponent().map(|_| hud::Comeback::Duel),
        Some(Comeback::At(due)) => Some(hud::Comeback::At(due)),
        Some(Comeback::Beacon) => Some(hud::Comeback::Beacon),
        Some(Comeback::Duel(_)) => Some(hud::Comeback::Duel),
        Some(Comeback::Never) => Some(hud::Comeback::Never),
    }
}

/// For each team, the first few members who have asked its bots to stay with them.
pub(crate) fn leaders(game: Parts) -> BTreeMap<Name, Vec<EntityId>> {
    let mut leaders = BTreeMap::<Name, Vec<EntityId>>::new();
    for player in game.field.players.present().filter(|player| player.choices().leads) {
        let of_team = leaders.entry(player.team().clone()).or_default();
        if of_team.len() < LEADERS {
            of_team.push(player.id().entity());
        }
    }
    leaders
}

pub(crate) fn npc_card(game: Parts, npc: &Npc) -> NpcCard {
    let target = npc.target().map(|id| game.field.players[id].name().clone());
    NpcCard::builder().id(npc.id().entity()).tag(npc.label()).target(target).build()
}

pub(super) fn action_view(by: Actor, underway: &Underway) -> TimedActionView {
    TimedActionView::builder()
        .kind(underway.action.kind())
        .by(by.entity())
        .target(underway.action.patient().map(PlayerId::entity))
        .ends(underway.ends)
        .total(underway.total)
        .build()
}

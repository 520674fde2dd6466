//! The state machine: every state that a player can be in, and every change between them.
//!
//! Someone with a place in the round has a [`Life`], whether or not they are connected:
//!
//! ```text
//!               GoDown               Die              StartDuel
//!   ──▶ Alive ──────────▶ Downed ──────────▶ Dead ──────────────▶ Duelling
//!       ▲ ▲ │ ◀──────────                   ▲ │   ◀──────────────
//!       │ │ │   Revive                      │ │        EndDuel
//!       │ │ └───────────────────────────────┘ │
//!       │ │                Die                │
//!       │ └───────────────────────────────────┘
//!  StandUp                StandUp
//! ```
//!
//! Connections and rounds carry that life between these states:
//!
//! ```text
//!          Connect            StandUp           Disconnect
//!  Absent ────────▶ Watching ─────────▶ Playing ───────────▶ Lingering ──┐
//!                                          ▲                     │       │ Lapse
//!                                          │                     ▼       ▼
//!                                          └───────────────── Away ──▶ Lapsed
//!                                            Connect, from any of the three
//! ```
//!
//! From `Lapsed` that takes a `Reclaim` too, which needs a free place.
//!
//! At the end of a round, `Unseat` takes everyone back to `Watching` or `Absent`.
//!
//! [`State::after`] is pure. `player/transition.rs` applies it, and does the clean-up.

use super::down::Down;
use crate::config::{OnDisconnect, Rules};
use crate::entity::PlayerId;
use secondwind_protocol::{LifeState, Tick, Ticks};

/// A player's life, presence and place in the round. Without rounds, all who join hold a place.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum State {
    /// Offline, with no part in this round.
    Absent,
    /// Has asked for a place in this round, and has none.
    Watching { online: bool },
    /// Online, with a place.
    Playing(Life),
    /// Online and dead, but with a body to fight for a return with.
    Duelling { opponent: PlayerId, ends: Tick },
    /// Offline, but still in the world, where the body's timers run.
    Lingering { since: Tick, life: Life },
    /// Offline and out of the world, where the body's timers stand still.
    Away { since: Tick, life: Life },
    /// Dead, and offline for longer than a place is reserved, so the place is lost. Someone who has
    /// come back watches until there is room for them.
    Lapsed { back: Comeback, online: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Life {
    Alive,
    Downed(Box<Down>),
    Dead(Comeback),
}

/// How a dead player comes back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comeback {
    At(Tick),
    Beacon,
    /// By a duel, or on this tick if there is nobody to fight.
    Duel(Tick),
    Never,
}

/// All that can happen to a [`State`].
#[derive(Clone, Debug)]
pub(super) enum Change {
    /// A first body, or a respawn.
    StandUp,
    GoDown(Box<Down>),
    Revive,
    Die(Comeback),
    /// Someone who is dead will come back in another way.
    Reschedule(Comeback),
    StartDuel {
        opponent: PlayerId,
        ends: Tick,
    },
    EndDuel(Comeback),
    Connect,
    Disconnect,
    /// The reservation of a dead player's place has run out.
    Lapse,
    /// A player whose place had lapsed gets one again.
    Reclaim,
    /// The round has ended.
    Unseat,
    /// Time has passed or the rules have changed, so a lingering body may no longer be kept.
    Review,
}

impl State {
    /// The state after a change, or `None` if that cannot happen to this state.
    /// `in_fight` says whether `combat.logout_seconds` is running for the player.
    pub(super) fn after(
        &self,
        change: Change,
        rules: &Rules,
        now: Tick,
        in_fight: bool,
    ) -> Option<State> {
        use {Life::*, State::*};
        let next = match (change, self, self.life()) {
            (Change::StandUp, Watching { online: true } | Playing(Dead(_)), _) => Playing(Alive),
            (Change::GoDown(down), Playing(_) | Lingering { .. }, Some(Alive)) => {
                self.with_life(Downed(down))
            }
            (Change::Revive, _, Some(Downed(_))) => self.with_life(Alive),
            (Change::Die(back), _, Some(Alive | Downed(_))) => self.with_life(Dead(back)),
            (Change::Reschedule(back), _, Some(Dead(_))) => self.with_life(Dead(back)),
            (Change::Reschedule(back), &Lapsed { online, .. }, _) => Lapsed { back, online },

            (Change::StartDuel { opponent, ends }, Playing(Dead(_)), _) => {
                Duelling { opponent, ends }
            }
            (Change::EndDuel(back), Duelling { .. }, _) => Playing(Dead(back)),

            (Change::Connect, Absent | Watching { online: false }, _) => Watching { online: true },
            (Change::Connect, Lingering { life, .. } | Away { life, .. }, _) => {
                Playing(life.clone())
            }
            (Change::Connect, &Lapsed { back, online: false }, _) => Lapsed { back, online: true },
            (Change::Reclaim, &Lapsed { back, online: true }, _) => Playing(Dead(back)),
            (Change::Disconnect, &Lapsed { back, online: true }, _) => {
                Lapsed { back, online: false }
            }
            (Change::Disconnect, Watching { online: true }, _) => Watching { online: false },
            (Change::Disconnect, Playing(Downed(down)), _)
                if down_leaves_too(rules) && !in_fight =>
            {
                Away { since: now, life: Downed(Box::new(down.without_grave())) }
            }
            // A restart leaves on the tick that was saved, which may be the tick of the down.
            (Change::Disconnect, Playing(life @ Downed(down)), _) => {
                Lingering { since: now.max(down.since() + Ticks(1)), life: life.clone() }
            }
            (Change::Disconnect, Playing(life), _) => Lingering { since: now, life: life.clone() },
            (Change::Lapse, Lingering { .. } | Away { .. }, Some(Dead(back))) => {
                Lapsed { back: *back, online: false }
            }

            // A down or a duel must have had its outcome first.
            (Change::Unseat, Duelling { .. }, _) | (Change::Unseat, _, Some(Downed(_))) => {
                return None;
            }
            (Change::Unseat, ..) if self.is_online() => Watching { online: true },
            (Change::Unseat, ..) => Absent,
            (Change::Review, Lingering { life: Downed(down), .. }, _) => {
                if in_fight || !down_leaves_too(rules) || !self.left_while_down() {
                    return None;
                }
                Away { since: now, life: Downed(Box::new(down.without_grave())) }
            }
            (Change::Review, Lingering { .. }, _) if !rules.round.enabled && !in_fight => {
                self.clone()
            }
            _ => return None,
        };
        // Only a reserved place, a down or a fight keeps a disconnected player in the world.
        Some(match next {
            Lingering { .. } if rules.round.enabled => next,
            Lingering { life: Alive, .. } if !in_fight => Away { since: now, life: Alive },
            Lingering { life: Dead(back), .. } => Away { since: now, life: Dead(back) },
            next => next,
        })
    }

    /// This state with its life replaced, and its presence kept.
    fn with_life(&self, life: Life) -> State {
        match *self {
            State::Lingering { since, .. } => State::Lingering { since, life },
            State::Away { since, .. } => State::Away { since, life },
            _ => State::Playing(life),
        }
    }
}

/// Whether a downed player who disconnects takes the down out of the world with them.
fn down_leaves_too(rules: &Rules) -> bool {
    matches!(rules.down.on_disconnect, OnDisconnect::DieOnReturn | OnDisconnect::Pause)
}

// Questions about a state.
impl State {
    /// The life of someone who holds a place and is in no duel.
    pub fn life(&self) -> Option<&Life> {
        match self {
            State::Playing(life) | State::Lingering { life, .. } | State::Away { life, .. } => {
                Some(life)
            }
            _ => None,
        }
    }

    /// Standing, down or dead, as clients are told it.
    pub fn life_state(&self) -> LifeState {
        match self.life() {
            Some(Life::Alive) => LifeState::Alive,
            Some(Life::Downed(_)) => LifeState::Downed,
            Some(Life::Dead(_)) | None => LifeState::Dead,
        }
    }

    pub fn is_online(&self) -> bool {
        matches!(
            self,
            State::Playing(_)
                | State::Duelling { .. }
                | State::Watching { online: true }
                | State::Lapsed { online: true, .. }
        )
    }

    /// Whether they are online or have left something in the world. A tick looks at nobody else.
    pub fn is_present(&self) -> bool {
        self.is_online() || matches!(self, State::Lingering { .. })
    }

    /// Whether they have asked for a place in this round, and have none.
    pub fn is_watching(&self) -> bool {
        matches!(self, State::Watching { .. } | State::Lapsed { online: true, .. })
    }

    pub fn holds_place(&self) -> bool {
        !matches!(self, State::Absent | State::Watching { .. } | State::Lapsed { .. })
    }

    /// Whether they were given a place in this round, even if it has lapsed since.
    pub fn was_admitted(&self) -> bool {
        !matches!(self, State::Absent | State::Watching { .. })
    }

    /// When someone who holds a place went offline.
    pub fn offline_since(&self) -> Option<Tick> {
        match *self {
            State::Lingering { since, .. } | State::Away { since, .. } => Some(since),
            _ => None,
        }
    }

    /// The tick that the body's timers count from. It stands still while the body is away.
    pub fn clock(&self, now: Tick) -> Tick {
        if let State::Away { since, .. } = *self { since } else { now }
    }

    /// Whether they have a body in the world or in limbo, connected or not.
    pub fn has_body(&self) -> bool {
        self.is_present() && self.comeback().is_none()
    }

    /// Whether they are alive and in the world.
    pub fn stands(&self) -> bool {
        self.is_present() && matches!(self.life(), Some(Life::Alive))
    }

    /// The player's down, if they are lying in the world or in limbo.
    pub fn down(&self) -> Option<&Down> {
        self.open_down().filter(|_| self.is_present())
    }

    /// The player's down, even if it has left the world with them.
    pub fn open_down(&self) -> Option<&Down> {
        if let Some(Life::Downed(down)) = self.life() { Some(down) } else { None }
    }

    pub(super) fn open_down_mut(&mut self) -> Option<&mut Down> {
        match self {
            State::Playing(Life::Downed(down))
            | State::Lingering { life: Life::Downed(down), .. }
            | State::Away { life: Life::Downed(down), .. } => Some(down),
            _ => None,
        }
    }

    pub fn in_limbo(&self) -> bool {
        self.down().is_some_and(Down::is_in_limbo)
    }

    /// Whether they are down and may yet get up, even if their body has left the world for now.
    pub fn awaits_help(&self, rules: &Rules) -> bool {
        self.open_down().is_some() && !self.is_doomed(rules)
    }

    /// Whether they left while down, and will die for it even if their body is still in the world.
    pub fn is_doomed(&self, rules: &Rules) -> bool {
        rules.down.on_disconnect == OnDisconnect::DieOnReturn && self.left_while_down()
    }

    /// Whether they left while down, under rules by which that kills at once.
    pub fn dies_for_leaving(&self, rules: &Rules) -> bool {
        rules.down.on_disconnect == OnDisconnect::Die && self.is_present() && self.left_while_down()
    }

    /// A down that began after its owner had left is nobody's way out of a fight.
    fn left_while_down(&self) -> bool {
        match self {
            State::Lingering { since, life: Life::Downed(down) } => down.since() < *since,
            State::Away { life: Life::Downed(_), .. } => true,
            _ => false,
        }
    }

    /// How they come back, if they have no life and no duel.
    pub fn comeback(&self) -> Option<Comeback> {
        match (self, self.life()) {
            (State::Absent | State::Watching { .. }, _) => Some(Comeback::Never),
            (State::Lapsed { back, .. }, _) | (_, Some(Life::Dead(back))) => Some(*back),
            _ => None,
        }
    }

    /// The player's opponent, if they are in a duel.
    pub fn opponent(&self) -> Option<PlayerId> {
        if let State::Duelling { opponent, .. } = *self { Some(opponent) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::body::Blow;
    use crate::config::example;
    use glam::DVec3;

    const NOW: Tick = Tick(9);

    fn down() -> Box<Down> {
        Box::new(Down::new(Tick(1), Blow::NONE, DVec3::ZERO, None, None))
    }

    /// The state of a newcomer who has stood up and then been through `changes`.
    fn after(rules: &str, changes: impl IntoIterator<Item = Change>) -> Option<State> {
        let rules = example(rules).rules;
        let mut changes = [Change::Connect, Change::StandUp].into_iter().chain(changes);
        changes.try_fold(State::Absent, |state, change| state.after(change, &rules, NOW, false))
    }

    #[test]
    fn a_leaver_stays_in_the_world_only_for_a_round_or_a_down() {
        let lingers =
            |rules, changes: &[Change]| after(rules, changes.to_vec()).unwrap().is_present();
        let fall_and_leave = [Change::GoDown(down()), Change::Disconnect];
        assert!(!lingers("", &[Change::Disconnect]));
        assert!(lingers("round.enabled = true", &[Change::Disconnect]));
        assert!(lingers("down.on_disconnect = 'keep_body'", &fall_and_leave));
        assert!(!lingers("round.enabled = true\ndown.on_disconnect = 'pause'", &fall_and_leave));
    }

    #[test]
    fn a_body_that_lingered_for_its_down_goes_when_the_down_ends() {
        let changes = [Change::GoDown(down()), Change::Disconnect, Change::Revive];
        let state = after("down.on_disconnect = 'keep_body'", changes);
        assert_eq!(state, Some(State::Away { since: NOW, life: Life::Alive }));
    }

    #[test]
    fn reconnecting_gives_back_the_same_life() {
        let changes = [Change::GoDown(down()), Change::Disconnect, Change::Connect];
        assert_eq!(after("", changes), Some(State::Playing(Life::Downed(down()))));

        let changes = [
            Change::Die(Comeback::Beacon),
            Change::Disconnect,
            Change::Lapse,
            Change::Connect,
            Change::Reclaim,
        ];
        let state = after("round.enabled = true", changes);
        assert_eq!(state, Some(State::Playing(Life::Dead(Comeback::Beacon))));
    }

    #[test]
    fn nothing_ends_a_down_but_a_revive_or_a_death() {
        for change in [Change::StandUp, Change::Lapse, Change::Unseat, Change::GoDown(down())] {
            assert_eq!(after("", [Change::GoDown(down()), change.clone()]), None, "{change:?}");
        }
    }

    #[test]
    fn the_dead_are_not_revived_and_do_not_die_again() {
        for change in [Change::Revive, Change::Die(Comeback::Never), Change::GoDown(down())] {
            assert_eq!(
                after("", [Change::Die(Comeback::Never), change.clone()]),
                None,
                "{change:?}"
            );
        }
    }
}

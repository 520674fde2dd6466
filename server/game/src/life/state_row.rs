//! A [`State`] in a save, whose format keeps presence, seat and life as three fields.

use super::down::Down;
use super::state::{Comeback, Life, State};
use crate::entity::{PlayerId, TypedId};
use crate::save::v1::{self, Presence, Seat};
use secondwind_protocol::Tick;

impl State {
    pub(super) fn to_row(&self) -> (Presence, Seat, v1::Life) {
        // Without a body there are no timers, so nothing reads when they left.
        let gone = Presence::Away { since: Tick(0) };
        let never = v1::Life::Dead(v1::Comeback::Never);
        match *self {
            State::Absent => (gone, Seat::None, never),
            State::Watching { online: true } => (Presence::Online, Seat::Watching, never),
            State::Watching { online: false } => (gone, Seat::Watching, never),
            State::Playing(ref life) => (Presence::Online, Seat::Held, life.to_row()),
            State::Duelling { opponent, ends } => (
                Presence::Online,
                Seat::Held,
                v1::Life::Duelling { opponent: opponent.entity(), ends },
            ),
            State::Lingering { since, ref life } => {
                (Presence::Lingering { since }, Seat::Held, life.to_row())
            }
            State::Away { since, ref life } => {
                (Presence::Away { since }, Seat::Held, life.to_row())
            }
            State::Lapsed { back, online } => {
                let presence = if online { Presence::Online } else { gone };
                (presence, Seat::Lapsed, v1::Life::Dead(back.to_row()))
            }
        }
    }

    /// The three fields can be combined in ways that mean nothing. The life then has the last word,
    /// so that no body is lost.
    pub(super) fn from_row(presence: Presence, seat: Seat, life: v1::Life) -> Self {
        let online = matches!(presence, Presence::Online);
        let life = match (life, seat) {
            (v1::Life::Duelling { opponent, ends }, _) => {
                return State::Duelling { opponent: PlayerId::unchecked(opponent), ends };
            }
            (v1::Life::Dead(_), Seat::None) if !online => return State::Absent,
            (v1::Life::Dead(_), Seat::None | Seat::Watching) => return State::Watching { online },
            (v1::Life::Dead(back), Seat::Lapsed) => {
                return State::Lapsed { back: Comeback::from_row(back), online };
            }
            (v1::Life::Dead(back), Seat::Held) => Life::Dead(Comeback::from_row(back)),
            (v1::Life::Downed(down), _) => Life::Downed(Box::new(Down::from_row(down))),
            (v1::Life::Alive, _) => Life::Alive,
        };
        match (presence, life) {
            (Presence::Online, life) => State::Playing(life),
            (Presence::Lingering { since }, life) => State::Lingering { since, life },
            (Presence::Away { since }, Life::Downed(down)) => {
                State::Away { since, life: Life::Downed(Box::new(down.without_grave())) }
            }
            (Presence::Away { since }, life) => State::Away { since, life },
        }
    }
}

impl Life {
    fn to_row(&self) -> v1::Life {
        match self {
            Life::Alive => v1::Life::Alive,
            Life::Downed(down) => v1::Life::Downed(down.to_row()),
            Life::Dead(back) => v1::Life::Dead(back.to_row()),
        }
    }
}

impl Comeback {
    fn to_row(self) -> v1::Comeback {
        match self {
            Self::At(tick) => v1::Comeback::At(tick),
            Self::Beacon => v1::Comeback::Beacon,
            Self::Duel(tick) => v1::Comeback::Duel(tick),
            Self::Never => v1::Comeback::Never,
        }
    }

    fn from_row(row: v1::Comeback) -> Self {
        match row {
            v1::Comeback::At(tick) => Self::At(tick),
            v1::Comeback::Beacon => Self::Beacon,
            v1::Comeback::Duel(tick) => Self::Duel(tick),
            v1::Comeback::Never => Self::Never,
        }
    }
}

//! The terrain lane: columns nearest first, and the edits to those that a client has.

use super::Host;
use super::session::{Lane, Peer};
use secondwind_game::{ColumnChange, Game};
use secondwind_protocol::{BlockPos, ColumnPos, TerrainUpdate, codec};
use std::{cell::OnceCell, sync::LazyLock};

/// A client is sent the columns within this many of its own.
const RADIUS: i32 = 4;
/// It keeps them until they are this far, so that pacing over a boundary costs nothing.
const KEEP: i32 = RADIUS + 2;
/// The most frames sent and not acknowledged, so that terrain never piles up ahead of an edit.
const WINDOW: u32 = 32;
/// The most columns sent in one beat, to all clients. Making one takes time from the tick.
const COLUMNS_PER_BEAT: usize = 400;

static NEAREST_FIRST: LazyLock<Vec<(i32, i32)>> = LazyLock::new(|| {
    let square = (-RADIUS..=RADIUS).flat_map(|z| (-RADIUS..=RADIUS).map(move |x| (x, z)));
    let mut disc: Vec<_> = square.filter(|(x, z)| x * x + z * z <= RADIUS * (RADIUS + 1)).collect();
    disc.sort_by_key(|(x, z)| x * x + z * z);
    disc
});

/// One client's terrain.
#[derive(Debug, Default)]
pub(super) struct Feed {
    pub lane: Lane,
    acknowledged: u32,
    /// The columns that it has been sent, in order.
    has: Vec<ColumnPos>,
    /// Those of them that were sent before the world's files changed, nearest last.
    outdated: Vec<ColumnPos>,
    centre: Option<ColumnPos>,
    /// How many of [`NEAREST_FIRST`] it is known to have.
    done: usize,
}

fn column_frame(game: &Game, at: ColumnPos) -> Option<Vec<u8>> {
    game.column(at).map(|bytes| codec::frame(&TerrainUpdate::Column(at, bytes.to_vec())))
}

/// One column's change in a tick. It is encoded once, and only if someone has the column.
pub(super) struct Edit<'a> {
    at: ColumnPos,
    change: &'a ColumnChange,
    frame: OnceCell<Option<Vec<u8>>>,
}

impl<'a> Edit<'a> {
    pub fn new((&at, change): (&ColumnPos, &'a ColumnChange)) -> Self {
        Self { at, change, frame: OnceCell::new() }
    }

    fn frame(&self, game: &Game) -> Option<&[u8]> {
        let encode = || match self.change {
            ColumnChange::Cells(cells) => Some(codec::frame(&TerrainUpdate::Edits(cells.clone()))),
            ColumnChange::Whole => column_frame(game, self.at),
        };
        self.frame.get_or_init(encode).as_deref()
    }
}

impl Feed {
    pub fn acknowledge(&mut self, frames: u32) {
        self.acknowledged = self.acknowledged.max(frames.min(self.lane.frames));
    }

    pub fn send_edits(&mut self, game: &Game, edits: &[Edit]) {
        let held = edits.iter().filter(|edit| self.has.binary_search(&edit.at).is_ok());
        held.filter_map(|edit| edit.frame(game)).for_each(|frame| self.lane.push(frame));
    }

    /// All that the client has is to be sent again, since the world's files have changed.
    pub fn outdate(&mut self) {
        let Some(centre) = self.centre else { return };
        (self.done, self.outdated) = (0, self.has.clone());
        self.outdated.sort_by_key(|at| -(at.x - centre.x).pow(2) - (at.z - centre.z).pow(2));
    }

    fn move_to(&mut self, centre: ColumnPos) {
        if self.centre.replace(centre) != Some(centre) {
            self.done = 0;
            let far =
                |at: &mut ColumnPos| (at.x - centre.x).abs().max((at.z - centre.z).abs()) > KEEP;
            for at in self.has.extract_if(.., far) {
                self.lane.push(&codec::frame(&TerrainUpdate::Unload(at)));
            }
        }
    }

    /// The nearest column that is missing, or else the nearest that is outdated.
    fn next_wanted(&mut self) -> Option<ColumnPos> {
        let centre = self.centre?;
        while let Some((x, z)) = NEAREST_FIRST.get(self.done) {
            self.done += 1;
            let at = ColumnPos { x: centre.x + x, z: centre.z + z };
            if self.has.binary_search(&at).is_err() {
                return Some(at);
            }
        }
        std::iter::from_fn(|| self.outdated.pop()).find(|at| self.has.binary_search(at).is_ok())
    }

    fn is_hungry(&self) -> bool {
        self.done < NEAREST_FIRST.len() || !self.outdated.is_empty()
    }

    /// Sends one column. False if none is wanted, or the window is full.
    fn send_next(&mut self, game: &Game) -> bool {
        while self.lane.frames.wrapping_sub(self.acknowledged) < WINDOW
            && let Some(at) = self.next_wanted()
        {
            match (column_frame(game, at), self.has.binary_search(&at)) {
                (Some(frame), held) => {
                    if let Err(place) = held {
                        self.has.insert(place, at);
                    }
                    self.lane.push(&frame);
                    return true;
                }
                // The border has moved in.
                (None, Ok(place)) => {
                    self.lane.push(&codec::frame(&TerrainUpdate::Unload(self.has.remove(place))));
                }
                (None, Err(_)) => {}
            }
        }
        false
    }
}

impl Host {
    /// Deals out the beat's columns one at a time, those who have least going first.
    pub(super) fn stream_terrain(&mut self) {
        let mut hungry = Vec::new();
        for session in self.peers.values_mut().filter_map(Peer::session) {
            if let Some(own) = session.player.and_then(|id| self.game.own_body(id)) {
                session.feed.move_to(BlockPos::of(own.body.pos).column());
                hungry.extend(session.feed.is_hungry().then_some(&mut session.feed));
            }
        }
        hungry.sort_by_key(|feed| feed.done);
        let mut budget = if self.overloaded { COLUMNS_PER_BEAT / 8 } else { COLUMNS_PER_BEAT };
        while !hungry.is_empty() {
            hungry.retain_mut(|feed| {
                let sent = budget > 0 && feed.send_next(&self.game);
                budget -= usize::from(sent);
                sent
            });
        }
    }
}

//! The terrain lane: columns nearest first, and the edits to those that a client has.

use super::lane::{Lane, Shared};
use secondwind_game::{ColumnChange, Game, Report, Viewpoint};
use secondwind_protocol::{ColumnPos, TerrainUpdate};
use std::{cell::OnceCell, collections::BTreeSet, sync::LazyLock};

/// A client is sent the columns within this many of its own.
const VIEW_RADIUS: i32 = 4;
/// A column is unloaded at this distance, so that walking to and fro over a boundary costs nothing.
const KEEP_RADIUS: i32 = VIEW_RADIUS + 2;
/// The most frames sent and not acknowledged, so that terrain never piles up ahead of an edit.
const WINDOW_FRAMES: u32 = 32;
/// The most columns sent in one step, to all clients. Making one takes time from the tick.
const COLUMNS_PER_STEP: usize = 400;

/// The offsets of the columns in view from a client's own.
static NEAREST_FIRST: LazyLock<Vec<(i32, i32)>> = LazyLock::new(|| {
    let mut disc = Vec::new();
    for z in -VIEW_RADIUS..=VIEW_RADIUS {
        for x in -VIEW_RADIUS..=VIEW_RADIUS {
            if x * x + z * z <= VIEW_RADIUS * (VIEW_RADIUS + 1) {
                disc.push((x, z));
            }
        }
    }
    disc.sort_by_key(|(x, z)| x * x + z * z);
    disc
});

/// Shares out a step's columns one at a time. Those who have the least terrain go first.
pub fn send_columns(game: &Game, mut streams: Vec<&mut TerrainStream>, overloaded: bool) {
    streams.retain(|stream| stream.wants_columns());
    streams.sort_by_key(|stream| stream.checked);
    let mut budget = if overloaded { COLUMNS_PER_STEP / 8 } else { COLUMNS_PER_STEP };
    while !streams.is_empty() {
        streams.retain_mut(|stream| {
            let sent = budget > 0 && stream.send_next(game);
            if sent {
                budget -= 1;
            }
            sent
        });
    }
}

fn whole_column(game: &Game, at: ColumnPos) -> Option<TerrainUpdate> {
    game.column(at).map(|bytes| TerrainUpdate::Column(at, bytes.to_vec()))
}

/// One column's change in a tick. It is encoded once, and only if someone has the column.
pub struct ColumnEdit<'a> {
    at: ColumnPos,
    change: &'a ColumnChange,
    update: OnceCell<Option<Shared<TerrainUpdate>>>,
}

impl<'a> ColumnEdit<'a> {
    pub fn all_in(report: &'a Report) -> Vec<Self> {
        report
            .terrain
            .iter()
            .map(|(&at, change)| Self { at, change, update: OnceCell::new() })
            .collect()
    }

    fn update(&self, game: &Game) -> Option<&Shared<TerrainUpdate>> {
        let update = || match self.change {
            ColumnChange::Cells(cells) => Some(TerrainUpdate::Edits(cells.clone())),
            ColumnChange::Whole => whole_column(game, self.at),
        };
        self.update.get_or_init(|| update().map(Shared::new)).as_ref()
    }
}

/// One client's terrain.
#[derive(Clone, Debug, Default)]
pub struct TerrainStream {
    pub lane: Lane,
    acknowledged: u32,
    /// The columns that the client has been sent, sorted.
    loaded: Vec<ColumnPos>,
    /// The loaded columns that have changed other than by a tick, nearest last.
    outdated: Vec<ColumnPos>,
    /// The loaded columns whose changes were kept from the client while it saw from nowhere.
    withheld: BTreeSet<ColumnPos>,
    viewpoint: Viewpoint,
    centre: Option<ColumnPos>,
    /// How many of [`NEAREST_FIRST`] the client is known to have.
    checked: usize,
}

impl TerrainStream {
    /// Notes how many frames the client says it has read. It cannot have read more than were sent.
    pub fn acknowledge(&mut self, frames: u32) {
        self.acknowledged = self.acknowledged.max(frames.min(self.lane.frames()));
    }

    pub fn send_edits(&mut self, game: &Game, edits: &[ColumnEdit]) {
        for edit in edits.iter().filter(|edit| self.loaded.binary_search(&edit.at).is_ok()) {
            if self.viewpoint == Viewpoint::Nowhere {
                self.withheld.insert(edit.at);
            } else if let Some(update) = edit.update(game) {
                self.lane.share(update);
            }
        }
    }

    /// Queues the client's columns that have changed other than by a tick, to be sent again.
    pub fn resend(&mut self, has_changed: impl Fn(ColumnPos) -> bool) {
        let Some(centre) = self.centre else { return };
        self.checked = 0;
        let is_outdated = |at: &ColumnPos| self.outdated.contains(at) || has_changed(*at);
        self.outdated = self.loaded.iter().copied().filter(is_outdated).collect();
        self.outdated.sort_by_key(|at| -(at.x - centre.x).pow(2) - (at.z - centre.z).pow(2));
    }

    /// Has the client forget every column, since those that follow are of another game.
    pub fn unload_all(&mut self) {
        self.loaded.drain(..).for_each(|at| self.lane.send(&TerrainUpdate::Unload(at)));
        self.checked = 0;
    }

    /// Follows the viewpoint to a column, and unloads those that are now too far away. A client that
    /// begins to follow a player keeps none that the player might lack.
    pub fn move_to(&mut self, centre: ColumnPos, viewpoint: Viewpoint) {
        if (self.centre, self.viewpoint) == (Some(centre), viewpoint) {
            return;
        }
        let begins_to_follow = viewpoint != self.viewpoint && viewpoint.followed().is_some();
        (self.centre, self.viewpoint, self.checked) = (Some(centre), viewpoint, 0);
        let stale = (viewpoint != Viewpoint::Nowhere).then(|| std::mem::take(&mut self.withheld));
        let goes = |at: &mut ColumnPos| {
            let (x, z) = (at.x - centre.x, at.z - centre.z);
            x.abs().max(z.abs()) > KEEP_RADIUS
                || (begins_to_follow && !NEAREST_FIRST.contains(&(x, z)))
                || stale.as_ref().is_some_and(|stale| stale.contains(at))
        };
        for at in self.loaded.extract_if(.., goes) {
            self.lane.send(&TerrainUpdate::Unload(at));
        }
    }

    fn has(&self, at: ColumnPos) -> bool {
        self.loaded.binary_search(&at).is_ok()
    }

    fn wants_columns(&self) -> bool {
        self.checked < NEAREST_FIRST.len() || !self.outdated.is_empty()
    }

    /// The nearest column that is missing, or else the nearest that is outdated.
    fn next_wanted(&mut self) -> Option<ColumnPos> {
        let centre = self.centre?;
        while let Some((x, z)) = NEAREST_FIRST.get(self.checked) {
            self.checked += 1;
            let at = ColumnPos { x: centre.x + x, z: centre.z + z };
            if !self.has(at) {
                return Some(at);
            }
        }
        while let Some(at) = self.outdated.pop() {
            if self.has(at) {
                return Some(at);
            }
        }
        None
    }

    /// What a client that sees from nowhere gets in place of a column that play has changed.
    fn stand_in(&mut self, game: &Game, at: ColumnPos) -> Option<TerrainUpdate> {
        let bytes = (self.viewpoint == Viewpoint::Nowhere).then(|| game.unplayed_column(at))??;
        self.withheld.insert(at);
        Some(TerrainUpdate::Column(at, bytes))
    }

    /// Sends one column. Returns false if none is wanted, or the window is full.
    fn send_next(&mut self, game: &Game) -> bool {
        while self.lane.frames().wrapping_sub(self.acknowledged) < WINDOW_FRAMES
            && let Some(at) = self.next_wanted()
        {
            let found = self.loaded.binary_search(&at);
            if let Some(column) = self.stand_in(game, at).or_else(|| whole_column(game, at)) {
                if let Err(index) = found {
                    self.loaded.insert(index, at);
                }
                self.lane.send(&column);
                return true;
            }
            // The column is beyond the border. The client has it only if the border has moved in.
            if let Ok(index) = found {
                self.loaded.remove(index);
                self.lane.send(&TerrainUpdate::Unload(at));
            }
        }
        false
    }
}

//! Captures a game as it is played, to be watched later in a browser.

use crate::dashboard;
use secondwind_game::{Game, Scene, Survey, TilePos};
use secondwind_protocol::{Event, Stamped, Tick, event::Record};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use std::collections::{BTreeMap, BTreeSet};

/// When the frames outgrow this, every other one is dropped.
const FRAME_BYTES: usize = 6 << 20;
/// The room for routine events, and as much again for the others. Later ones are only counted.
const EVENT_BYTES: usize = 1 << 20;
/// The most tiles of terrain that are captured: the first that anyone comes near.
const TILES: usize = 128;

/// Captures a game as it is played, and makes one HTML file of it: the dashboard's map, a time
/// slider and the events. The longer the game, the fewer of its ticks are kept, so the size is
/// bounded.
///
/// ```
/// use secondwind::{Host, ReportBuilder, Save, WorldSource};
///
/// let mut host = Host::new(WorldSource::new("flat").load()?.into(), &Save::default())?;
/// let mut report = ReportBuilder::default();
/// for _ in 0..100 {
///     let step = host.step();
///     report.watch(host.game(), &step.events);
/// }
/// assert!(report.html("An empty world", "Nobody came.").contains("Nobody came."));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ReportBuilder {
    frames: Vec<Frame>,
    frame_bytes: usize,
    /// How often every other frame has been dropped.
    thinnings: u32,
    /// The game's tick and its terrain's revision, when last seen.
    seen: Option<(Tick, u64)>,
    surveys: BTreeMap<TilePos, Survey>,
    /// Each with the `at` of the frame that it came with.
    events: Vec<(u64, Box<RawValue>)>,
    routine_bytes: usize,
    notable_bytes: usize,
    events_left_out: u64,
}

#[derive(Clone, Debug, Serialize)]
struct Frame {
    /// Counts frames, dropped ones too.
    #[serde(skip)]
    number: u64,
    /// Ticks since the report began. Unlike the game's own, they do not go back after a crash.
    at: u64,
    scene: Box<RawValue>,
    /// The tiles that are new or have changed since the frame before.
    #[serde(serialize_with = "values")]
    tiles: BTreeMap<TilePos, Box<RawValue>>,
}

impl ReportBuilder {
    /// Captures `game` as it is now, with the events since the last call. Call it after every tick.
    pub fn watch(&mut self, game: &Game, events: &[Stamped]) {
        if self.seen.is_none_or(|(tick, _)| tick != game.now()) {
            self.capture(game);
        }
        let at = self.frames.last().map_or(0, |frame| frame.at);
        for stamped in events {
            let routine = is_routine(&stamped.event);
            let used = if routine { &mut self.routine_bytes } else { &mut self.notable_bytes };
            if *used < EVENT_BYTES {
                let record = raw(&Record::from(stamped));
                *used += record.get().len();
                self.events.push((at, record));
            } else {
                self.events_left_out += 1;
            }
        }
    }

    /// The page, which needs no other file and no network. `title` and `note` are shown as text.
    pub fn html(&self, title: &str, note: &str) -> String {
        self.page(title, note, false)
    }

    /// The same for a test that failed on the last tick captured. The page is marked as failed, and
    /// opens at that tick.
    pub fn html_of_failure(&self, title: &str, why: &str) -> String {
        self.page(title, why, true)
    }

    fn page(&self, title: &str, note: &str, failed: bool) -> String {
        #[derive(Serialize)]
        struct Report<'a> {
            title: &'a str,
            note: &'a str,
            failed: bool,
            frames: &'a [Frame],
            events: &'a [(u64, Box<RawValue>)],
            events_left_out: u64,
        }
        let Self { ref frames, ref events, events_left_out, .. } = *self;
        let report = Report { title, note, failed, frames, events, events_left_out };
        dashboard::report(raw(&report).get())
    }

    fn capture(&mut self, game: &Game) {
        let scene = game.scene();
        let before = self.seen.replace((game.now(), scene.terrain_revision()));
        let (number, at) = match (before, self.frames.last()) {
            (Some((tick, _)), Some(last)) => {
                (last.number + 1, last.at + u64::from(tick.until(game.now()).0.max(1)))
            }
            _ => (0, 0),
        };
        let edited = before.is_some_and(|(_, revision)| revision != scene.terrain_revision());
        let tiles = self.changed_tiles(game, &scene, edited);
        self.push_frame(Frame { number, at, scene: raw(&scene), tiles });

        while self.frame_bytes > FRAME_BYTES && self.frames.len() > 2 {
            self.thinnings += 1;
            self.frame_bytes = 0;
            for frame in std::mem::take(&mut self.frames) {
                self.push_frame(frame);
            }
        }
    }

    /// Adds a frame. The one before it goes if it was only kept for being the last.
    fn push_frame(&mut self, mut frame: Frame) {
        let spare = |last: &mut Frame| last.number.trailing_zeros() < self.thinnings;
        if let Some(mut dropped) = self.frames.pop_if(spare) {
            self.frame_bytes -= dropped.bytes();
            dropped.tiles.append(&mut frame.tiles);
            frame.tiles = dropped.tiles;
        }
        self.frame_bytes += frame.bytes();
        self.frames.push(frame);
    }

    fn changed_tiles(
        &mut self,
        game: &Game,
        scene: &Scene,
        edited: bool,
    ) -> BTreeMap<TilePos, Box<RawValue>> {
        let known: Vec<_> =
            if edited { self.surveys.keys().copied().collect() } else { Vec::new() };
        let mut occupied = BTreeSet::new();
        let near = scene.tiles().filter(|&at| occupied.insert(at)).flat_map(|TilePos { x, z }| {
            (0..9).map(move |n| TilePos { x: x + n % 3 - 1, z: z + n / 3 - 1 })
        });
        let mut tiles = BTreeMap::new();
        for at in known.into_iter().chain(near) {
            let old = self.surveys.get(&at);
            let due = if old.is_some() { edited } else { self.surveys.len() < TILES };
            if due && let Some(new) = game.survey(at).filter(|new| Some(new) != old) {
                tiles.insert(at, raw(&new.tile()));
                self.surveys.insert(at, new);
            }
        }
        tiles
    }
}

impl Frame {
    fn bytes(&self) -> usize {
        self.tiles.values().chain([&self.scene]).map(|json| json.get().len()).sum()
    }
}

/// Whether a fight makes so many of these that they would crowd out the rest.
fn is_routine(event: &Event) -> bool {
    use Event::*;
    matches!(
        event,
        Damaged { .. } | Healed { .. } | TargetAcquired { .. } | TargetLost { .. } | Refused { .. }
    )
}

fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("every map in a report has strings for keys")
}

fn values<S: serde::Serializer>(
    tiles: &BTreeMap<TilePos, Box<RawValue>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(tiles.values())
}

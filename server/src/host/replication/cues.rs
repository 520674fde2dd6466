//! What each client hears of a tick.

use secondwind_game::{Grid, SIGHT};
use secondwind_protocol::{Cue, CueKind, Cues, DVec3, Tick};

/// The most cues that a client is sent for one tick.
const MOST_CUES: usize = 16;

/// How far a cue carries, in blocks.
pub fn range(kind: CueKind) -> f64 {
    match kind {
        CueKind::Shot | CueKind::Blast => SIGHT,
        CueKind::Hit | CueKind::Impact => SIGHT / 2.0,
        _ => SIGHT / 3.0,
    }
}

/// All the cues of one tick.
pub struct Soundscape {
    grid: Grid<Cue>,
}

impl Soundscape {
    pub fn new(cues: &[Cue]) -> Self {
        Self { grid: cues.iter().map(|&cue| (cue.at.as_dvec3(), cue)).collect() }
    }

    /// The nearest of those that carry to `pos`, if any does.
    pub fn heard_at(&self, pos: DVec3, tick: Tick) -> Option<Cues> {
        if self.grid.count() == 0 {
            return None;
        }
        let carries = |(squared, cue): &(f64, &Cue)| *squared <= range(cue.kind).powi(2);
        let mut heard: Vec<_> = self.grid.within(pos, SIGHT).filter(carries).collect();
        if heard.len() > MOST_CUES {
            heard.select_nth_unstable_by(MOST_CUES, |a, b| a.0.total_cmp(&b.0));
            heard.truncate(MOST_CUES);
        }
        let mut cues = Cues::default();
        cues.tick = tick;
        cues.cues = heard.into_iter().map(|(_, &cue)| cue).collect();
        (!cues.cues.is_empty()).then_some(cues)
    }
}

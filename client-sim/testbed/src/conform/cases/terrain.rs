//! Columns and edits.

use super::shared::await_terrain;
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::grade::Feature::Terrain;

const TERRAIN: &str = "protocol-reference.md#terrain";

pub(super) const CASES: &[Case] = &[
    Case::new("terrain-is-acknowledged", TERRAIN, is_acknowledged),
    Case::new("terrain-reads-every-palette", TERRAIN, reads_every_palette).needs(&[Terrain]),
    Case::new("terrain-takes-edits", TERRAIN, takes_edits).needs(&[Terrain]),
    Case::new("terrain-replaces-a-column", TERRAIN, replaces_a_column).needs(&[Terrain]),
    Case::new("terrain-unloads-columns", TERRAIN, unloads_columns).needs(&[Terrain]),
    Case::new("terrain-has-a-border", TERRAIN, has_a_border)
        .needs(&[Terrain])
        .under(&["border=408"]),
];

fn is_acknowledged(exam: &mut Exam) -> Outcome {
    exam.join()?;
    await_terrain(exam)?;
    // Edits and unloads count too.
    exam.commands(&["setblock 1 70 1 dirt", "tp ana 200.5 64 0.5"])?;
    await_terrain(exam)
}

fn reads_every_palette(exam: &mut Exam) -> Outcome {
    // With the air around them, these make sections of two, three and six kinds of block.
    let blocks = [
        ([3, 69, 14], "wood"),
        ([-2, 85, 7], "dirt"),
        ([-15, 94, 0], "sand"),
        ([-17, 304, -1], "grass"),
        ([-18, 319, -16], "bedrock"),
        ([-32, 310, -5], "stone"),
        ([-31, 310, -5], "water"),
        ([-30, 310, -5], "lava"),
    ];
    for ([x, y, z], block) in blocks {
        exam.commands(&[&format!("setblock {x} {y} {z} {block}")])?;
    }
    exam.join()?;
    exam.believes_blocks(&blocks)?;
    exam.believes_blocks(&[([14, 69, 3], "air"), ([-40, 63, 40], "stone"), ([-29, 310, -5], "air")])
}

fn takes_edits(exam: &mut Exam) -> Outcome {
    exam.join()?;
    await_terrain(exam)?;
    exam.commands(&["setblock -3 70 -20 wood", "setblock 4 63 4 air"])?;
    exam.believes_blocks(&[([-3, 70, -20], "wood"), ([4, 63, 4], "air")])?;
    // A client that shares its plain sections would have changed these too.
    exam.believes_blocks(&[([-3, 86, -20], "air"), ([20, 63, 4], "stone")])
}

fn replaces_a_column(exam: &mut Exam) -> Outcome {
    exam.join()?;
    await_terrain(exam)?;
    exam.commands(&["setblock 20 70 4 wood", "fill 16 64 0 31 100 15 sand"])?;
    exam.believes_blocks(&[([20, 70, 4], "sand"), ([31, 100, 15], "sand"), ([31, 101, 15], "air")])
}

fn unloads_columns(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.believes_blocks(&[([0, 70, 0], "air")])?;
    exam.commands(&["tp ana 300.5 64 0.5"])?;
    exam.note("a column that the client does not have counts as bedrock");
    exam.believes_blocks(&[([300, 70, 0], "air"), ([0, 70, 0], "bedrock")])
}

fn has_a_border(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.commands(&["tp ana 400.5 64 -400.5"])?;
    exam.believes_blocks(&[
        ([407, 70, -400], "air"),
        ([408, 70, -400], "bedrock"),
        ([400, 70, -408], "air"),
        ([400, 400, -409], "bedrock"),
        ([400, 320, -400], "air"),
        ([400, -1, -400], "air"),
    ])
}

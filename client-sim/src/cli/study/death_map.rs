//! Maps of where players fell, on a study's page.

use super::plan::Row;
use super::scale::Scale;
use html_escape::encode_text;
use secondwind::{Game, WorldSource};
use secondwind_sim::protocol::{Block, BlockPos, Column, DVec3, WORLD_HEIGHT};
use std::collections::BTreeMap;
use std::fmt::Write;

/// The most squares along a side of a map.
const SQUARES: i32 = 128;
/// The blocks of ground that a map shows beyond the outermost deaths.
const MARGIN: f64 = 12.0;
/// The lightness of the lowest and the highest ground, in percent. A death stands out on both.
const LIGHTEST: i32 = 95;
const DARKEST: i32 = 70;
/// A death's radius as a share of the map's width, so that it is as large on any map.
const DOT: f64 = 0.012;

/// A map for each setting. All show the same ground.
pub fn maps(page: &mut String, rows: &[Row]) -> anyhow::Result<()> {
    let all = || rows.iter().flat_map(deaths);
    let (Some(low), Some(high)) = (all().reduce(DVec3::min), all().reduce(DVec3::max)) else {
        return Ok(page.write_str("<p>Nobody died.")?);
    };
    let (low, high) = (BlockPos::of(low - MARGIN), BlockPos::of(high + MARGIN));
    // The map is as wide as its scale, and at least half as wide as it is tall.
    let depth = high.z - low.z;
    let across = Scale::reaching((high.x - low.x).max(depth / 2).into());
    let width = across.top as i32;
    let west = (low.x + high.x - width) / 2;
    let (low, high) = (BlockPos { x: west, ..low }, BlockPos { x: west + width, ..high });
    write!(
        page,
        "<p>Each dot is where a player fell. From above, x from {} to {} across and z from {} to {} \
         down. The scale is in blocks. Higher ground is darker, and is that of seed 0.",
        low.x, high.x, low.z, high.z
    )?;
    write!(
        page,
        "<svg width=0 height=0><defs><g id=ground shape-rendering=crispEdges>{}</g></defs></svg>\
         <div class=tiles>",
        ground(&rows[0].world.clone().set("seed=0"), low, high)?
    )?;
    for row in rows {
        let count = deaths(row).count();
        let noun = if count == 1 { "death" } else { "deaths" };
        write!(
            page,
            "<figure><figcaption>{}: {count} {noun}</figcaption>\
             <svg class=map viewBox='{west} {} {width} {depth}'><use href='#ground'/>",
            encode_text(&row.label()),
            low.z
        )?;
        for at in deaths(row) {
            write!(page, "<circle cx={:.1} cy={:.1} r='{:.2}'/>", at.x, at.z, DOT * across.top)?;
        }
        write!(page, "</svg>{}</figure>", across.labels(""))?;
    }
    Ok(page.write_str("</div>")?)
}

fn deaths(row: &Row) -> impl Iterator<Item = DVec3> {
    row.games.iter().flat_map(|game| game.deaths.iter().copied())
}

/// The top of the terrain between two corners, as one path for each colour.
fn ground(world: &WorldSource, low: BlockPos, high: BlockPos) -> anyhow::Result<String> {
    let side = (high.x - low.x).max(high.z - low.z) / SQUARES + 1;
    let tops = tops(&Game::new(world.load()?.into()), low, high, side);
    let heights = || tops.iter().map(|(at, _)| at.y);
    let (lowest, highest) = (heights().min().unwrap_or(0), heights().max().unwrap_or(0));
    let mut paths = BTreeMap::<String, String>::new();
    for &(BlockPos { x, y, z }, block) in &tops {
        let shade = (LIGHTEST - DARKEST) * (y - lowest) / (highest - lowest).max(1);
        let colour = match block {
            Block::Water => "#cfe3f7".to_owned(),
            _ => format!("hsl(215 12% {}%)", LIGHTEST - shade),
        };
        write!(paths.entry(colour).or_default(), "M{x} {z}h{side}v{side}h-{side}z")?;
    }
    Ok(paths.iter().map(|(colour, path)| format!("<path fill='{colour}' d='{path}'/>")).collect())
}

/// The highest block at the corner of each square, of `side` blocks, that has any.
fn tops(game: &Game, low: BlockPos, high: BlockPos, side: i32) -> Vec<(BlockPos, Block)> {
    let mut columns = BTreeMap::new();
    let mut tops = Vec::new();
    for z in (low.z..high.z).step_by(side as usize) {
        for x in (low.x..high.x).step_by(side as usize) {
            let at = BlockPos::new(x, 0, z).column();
            let load = || game.column(at).and_then(|bytes| Column::decompress(&bytes).ok());
            let Some(column) = columns.entry(at).or_insert_with(load) else { continue };
            let downward = (0..WORLD_HEIGHT).rev().map(|y| BlockPos { x, y, z });
            tops.extend(downward.map(|at| (at, column.get(at))).find(|top| top.1 != Block::Air));
        }
    }
    tops
}

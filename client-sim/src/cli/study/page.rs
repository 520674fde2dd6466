//! A study as one HTML page: a plot of each measure, and a map of each setting's deaths.

use super::Row;
use super::estimate::{MEASURES, Measure};
use html_escape::encode_text;
use secondwind::{Game, WorldSource};
use secondwind_sim::protocol::{Block, BlockPos, Column, DVec3, WORLD_HEIGHT};
use std::collections::BTreeMap;
use std::fmt::Write;

const STYLE: &str = "body{font:15px system-ui,sans-serif;margin:2em auto;max-width:72em;padding:0 1em;color:#1d2430}\
    .tiles{display:grid;grid-template-columns:repeat(auto-fill,minmax(21em,1fr));gap:1.5em}\
    figure{margin:0}figcaption{font-weight:600;margin-bottom:.3em}svg{width:100%}text{font-size:11px;fill:#1d2430}\
    pre{overflow:auto;background:#f3f5f8;padding:1em;font-size:12px}";
/// The most squares along a side of a map.
const SQUARES: i32 = 128;

pub fn html(world: &str, rows: &[Row], table: &str) -> anyhow::Result<String> {
    let world = encode_text(world);
    let runs = rows[0].games.len();
    let mut page = format!(
        "<!doctype html><html lang=en><meta charset=utf-8><title>Study of {world}</title><style>{STYLE}</style>\
         <h1>Study of {world}</h1><p>{runs} games for each setting, played by bots, not people. \
         A line is a 95% confidence interval.<div class=tiles>"
    );
    for measure in &MEASURES {
        plot(&mut page, measure, rows)?;
    }
    page += "</div><h2>Deaths that nobody prevented</h2>";
    maps(&mut page, rows)?;
    Ok(format!("{page}<h2>The figures</h2><pre>{}</pre></html>\n", encode_text(table)))
}

fn plot(page: &mut String, measure: &Measure, rows: &[Row]) -> std::fmt::Result {
    let found: Vec<_> = rows.iter().map(|row| (measure.of)(&row.games)).collect();
    let ends =
        found.iter().flatten().map(|found| found.interval.map_or(found.value, |ends| ends.1));
    let most = ends.fold(1.0, f64::max);
    let x = |value: f64| 140.0 + value / most * 170.0;
    let height = rows.len() * 20;
    write!(
        page,
        "<figure><figcaption>{}</figcaption><svg viewBox='0 0 360 {height}'>",
        measure.title
    )?;
    write!(page, "<path d='M140 0V{height}' stroke='#c5ccd6'/>")?;
    for (at, (row, found)) in rows.iter().zip(found).enumerate() {
        let y = at * 20 + 10;
        write!(
            page,
            "<text x=134 y={} text-anchor=end>{}</text>",
            y + 4,
            encode_text(&row.label())
        )?;
        let Some(found) = found else { continue };
        if let Some((low, high)) = found.interval {
            write!(
                page,
                "<path d='M{:.1} {y}H{:.1}' stroke='#7aa7e0' stroke-width='3'/>",
                x(low),
                x(high)
            )?;
        }
        write!(page, "<circle cx={:.1} cy={y} r=4 fill='#1f5fb8'/>", x(found.value))?;
        write!(page, "<text x=358 y={} text-anchor=end>{:.1}</text>", y + 4, found.value)?;
    }
    page.write_str("</svg></figure>")
}

fn maps(page: &mut String, rows: &[Row]) -> anyhow::Result<()> {
    let deaths =
        |row: &Row| row.games.iter().flat_map(|game| game.deaths.clone()).collect::<Vec<DVec3>>();
    let all: Vec<DVec3> = rows.iter().flat_map(deaths).collect();
    let (Some(low), Some(high)) =
        (all.iter().copied().reduce(DVec3::min), all.iter().copied().reduce(DVec3::max))
    else {
        return Ok(page.write_str("<p>Nobody died.")?);
    };
    let low = BlockPos::of(low - 12.0);
    let high = BlockPos::of(high + 12.0);
    let frame = format!("{} {} {} {}", low.x, low.z, high.x - low.x, high.z - low.z);
    write!(
        page,
        "<p>From above, x from {} to {} across and z from {} to {} down. Higher ground is darker, and is that of seed 0.",
        low.x, high.x, low.z, high.z
    )?;
    write!(
        page,
        "<svg height=0><defs><g id=ground shape-rendering=crispEdges>{}</g></defs></svg><div class=tiles>",
        ground(&rows[0].world.clone().set("seed=0"), low, high)?
    )?;
    for row in rows {
        let label = row.label();
        let deaths = deaths(row);
        write!(page, "<figure><figcaption>{}: {}</figcaption>", encode_text(&label), deaths.len())?;
        write!(
            page,
            "<svg viewBox='{frame}'><use href='#ground'/><g fill='#d92d20' fill-opacity='.35'>"
        )?;
        for at in &deaths {
            write!(page, "<circle cx={:.1} cy={:.1} r='1'/>", at.x, at.z)?;
        }
        page.write_str("</g></svg></figure>")?;
    }
    Ok(page.write_str("</div>")?)
}

/// The top of the terrain between two corners, as one path for each colour.
fn ground(world: &WorldSource, low: BlockPos, high: BlockPos) -> anyhow::Result<String> {
    let game = Game::new(world.load()?.into());
    let side = (high.x - low.x).max(high.z - low.z) / SQUARES + 1;
    let mut columns = BTreeMap::new();
    let mut paths = BTreeMap::<String, String>::new();
    for (x, z) in (low.z..high.z)
        .step_by(side as usize)
        .flat_map(|z| (low.x..high.x).step_by(side as usize).map(move |x| (x, z)))
    {
        let at = BlockPos::new(x, 0, z).column();
        let column = columns
            .entry(at)
            .or_insert_with(|| game.column(at).and_then(|bytes| Column::decompress(&bytes).ok()));
        let mut downward = (0..WORLD_HEIGHT)
            .rev()
            .filter_map(|y| Some((y, column.as_ref()?.get(BlockPos { x, y, z }))));
        let colour = match downward.find(|&(_, block)| block != Block::Air) {
            None => continue,
            Some((_, Block::Water)) => "#cfe3f7".to_owned(),
            Some((y, _)) => format!("hsl(215 12% {}%)", (92 - 6 * (y - low.y - 11)).clamp(45, 96)),
        };
        write!(paths.entry(colour).or_default(), "M{x} {z}h{side}v{side}h-{side}z")?;
    }
    Ok(paths.iter().map(|(colour, path)| format!("<path fill='{colour}' d='{path}'/>")).collect())
}

//! A study as one HTML page: a plot of each measure, and a map of each setting's deaths.

use super::measure::Measure;
use super::plan::Row;
use super::play::count;
use super::pressure;
use html_escape::encode_text;
use secondwind::{Game, WorldSource};
use secondwind_sim::protocol::{Block, BlockPos, Column, DVec3, WORLD_HEIGHT};
use secondwind_web::study::STYLE;
use std::collections::BTreeMap;
use std::fmt::Write;

/// The most squares along a side of a map.
const SQUARES: i32 = 128;

/// `keys` are the varied keys, and `cells` is the table of results, with its titles first.
pub fn html(
    world: &str,
    minutes: u32,
    keys: &[&str],
    measures: &[Measure],
    rows: &[Row],
    cells: &[Vec<String>],
) -> anyhow::Result<String> {
    let world = encode_text(world);
    let runs = rows[0].games.len();
    let games = if runs == 1 { "game" } else { "games" };
    let mut page = format!(
        "<!doctype html><html lang=en><meta charset=utf-8>\
         <meta name=viewport content='width=device-width, initial-scale=1'>\
         <title>Study of {world}</title><style>{STYLE}</style><h1>Study of {world}</h1>\
         <p>{runs} {games} for each setting, played by bots, not people. \
         A line is a 95% confidence interval."
    );
    if !keys.is_empty() {
        let keys: Vec<_> =
            keys.iter().map(|key| format!("<code>{}</code>", encode_text(key))).collect();
        write!(
            page,
            "<p id=varied>Each label gives the number of bots, then {}.",
            keys.join(", then ")
        )?;
    }
    if rows.iter().any(|row| row.unfinished() > 0) {
        write!(
            page,
            "<p id=unfinished>Some games were stopped unfinished after {minutes} min. They were \
             neither won nor lost, so the share cleared and the length leave them out."
        )?;
    }
    page += "<div class=tiles>";
    // Where teams fight, some team nearly always wins, and the plots of their wins say which.
    if rows.iter().any(|row| !row.is_contest) {
        outcomes(&mut page, rows)?;
    }
    for measure in measures {
        plot(&mut page, measure, rows)?;
    }
    page += "</div>";
    pressure::plots(&mut page, rows)?;
    page += "<h2>Deaths that nobody prevented</h2>";
    maps(&mut page, rows)?;
    page += "<h2>The figures</h2>";
    table(&mut page, cells)?;
    Ok(page + "</html>\n")
}

/// Labels are HTML and not part of a drawing, so that a long one wraps.
fn plot_row(page: &mut String, row: &Row, drawing: &str, figure: &str) -> std::fmt::Result {
    let label = row.label();
    write!(
        page,
        "<span>{}</span><svg aria-hidden=true>{drawing}</svg><b>{figure}</b>",
        encode_text(&label)
    )
}

/// A bar for each row, shared out between the games won, lost and unfinished.
fn outcomes(page: &mut String, rows: &[Row]) -> std::fmt::Result {
    const OUTCOMES: [(&str, Option<bool>); 3] =
        [("won", Some(true)), ("lost", Some(false)), ("unfinished", None)];
    let legend = OUTCOMES.map(|(name, _)| format!("<span class={name}>{name}</span>")).join(" / ");
    write!(page, "<figure id=outcomes><figcaption>games {legend}</figcaption><div class=plot>")?;
    for row in rows {
        let mut drawing = String::new();
        let mut left = 0.0;
        for (name, won) in OUTCOMES {
            let width = 100.0 * count(&row.games, won) as f64 / row.games.len() as f64;
            write!(
                drawing,
                "<rect class={name} x='{left:.1}%' width='{width:.1}%' height='100%'/>"
            )?;
            left += width;
        }
        let counts = OUTCOMES.map(|(_, won)| count(&row.games, won).to_string());
        plot_row(page, row, &drawing, &counts.join(" / "))?;
    }
    page.write_str("</div></figure>")
}

fn plot(page: &mut String, measure: &Measure, rows: &[Row]) -> std::fmt::Result {
    let found: Vec<_> = rows.iter().map(|row| measure.of(&row.games)).collect();
    let ends =
        found.iter().flatten().map(|found| found.interval.map_or(found.value, |ends| ends.1));
    let most = ends.fold(1.0, f64::max);
    let x = |value: f64| format!("'{:.1}%'", 100.0 * value / most);
    let Measure { column, title, .. } = measure;
    write!(page, "<figure id={column}><figcaption>{title}</figcaption><div class=plot>")?;
    for (row, found) in rows.iter().zip(found) {
        let Some(found) = found else {
            plot_row(page, row, "", "no data")?;
            continue;
        };
        let mut drawing = String::new();
        if let Some((low, high)) = found.interval {
            write!(drawing, "<line x1={} x2={} y1='50%' y2='50%'/>", x(low), x(high))?;
        }
        write!(drawing, "<circle cx={} cy='50%' r='4'/>", x(found.value))?;
        plot_row(page, row, &drawing, &format!("{:.1}", found.value))?;
    }
    page.write_str("</div></figure>")
}

fn table(page: &mut String, cells: &[Vec<String>]) -> std::fmt::Result {
    page.write_str("<div class=scrolls tabindex=0><table>")?;
    for (at, line) in cells.iter().enumerate() {
        let tag = if at == 0 { "th" } else { "td" };
        page.write_str("<tr>")?;
        for cell in line {
            write!(page, "<{tag}>{}</{tag}>", encode_text(cell))?;
        }
    }
    page.write_str("</table></div>")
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
        "<svg width=0 height=0><defs><g id=ground shape-rendering=crispEdges>{}</g></defs></svg><div class=tiles>",
        ground(&rows[0].world.clone().set("seed=0"), low, high)?
    )?;
    for row in rows {
        let label = row.label();
        let deaths = deaths(row);
        let noun = if deaths.len() == 1 { "death" } else { "deaths" };
        write!(
            page,
            "<figure><figcaption>{}: {} {noun}</figcaption>",
            encode_text(&label),
            deaths.len()
        )?;
        write!(
            page,
            "<svg class=map viewBox='{frame}'><use href='#ground'/><g fill='#d92d20' fill-opacity='.35'>"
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

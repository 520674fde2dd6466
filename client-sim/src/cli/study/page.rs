//! A study as one HTML page: a plot of each measure, and a map of each setting's deaths.

use super::measure::Measure;
use super::plan::Row;
use super::play::count;
use super::scale::Scale;
use super::{death_map, pressure};
use html_escape::encode_text;
use secondwind_web::study::STYLE;
use std::fmt::Write;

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
    death_map::maps(&mut page, rows)?;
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
    write!(page, "{}</div></figure>", Scale::reaching(100.0).labels("%"))
}

fn plot(page: &mut String, measure: &Measure, rows: &[Row]) -> std::fmt::Result {
    let found: Vec<_> = rows.iter().map(|row| measure.of(&row.games)).collect();
    let ends =
        found.iter().flatten().map(|found| found.interval.map_or(found.value, |ends| ends.1));
    let scale = Scale::reaching(ends.fold(0.0, f64::max));
    let x = |value: f64| format!("'{:.1}%'", 100.0 * scale.share(value));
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
    write!(page, "{}</div></figure>", scale.labels(""))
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

//! The director's pressure over time, on a study's page.

use super::plan::Row;
use super::scale::Scale;
use html_escape::encode_text;
use std::fmt::{self, Write};

/// More lines than this could not be told apart.
const GAMES_DRAWN: usize = 5;

/// A plot for each setting that has a director, with a line for each of its first games.
pub fn plots(page: &mut String, rows: &[Row]) -> fmt::Result {
    let drawn = || rows.iter().flat_map(|row| row.games.iter().take(GAMES_DRAWN));
    let Some(seconds) = drawn().map(|game| game.pressure.len()).max().filter(|&it| it > 0) else {
        return Ok(());
    };
    let time = Scale::reaching(seconds as f64);
    write!(
        page,
        "<h2>The director's pressure</h2><p>Up is the share of <code>director.peak</code>, at which \
         a lull begins. Across is the time into the round. The dark line is the first game, and the \
         pale lines are up to {} more.<div class=tiles>",
        GAMES_DRAWN - 1
    )?;
    for row in rows.iter().filter(|row| row.games.iter().any(|game| !game.pressure.is_empty())) {
        write!(
            page,
            "<figure><figcaption>{}</figcaption><div class=over-time>\
             <div class=upright><span>100%</span><span>50%</span><span>0%</span></div>\
             <svg class=pressure viewBox='0 0 {} 1' preserveAspectRatio=none>",
            encode_text(&row.label()),
            time.top
        )?;
        // The first game is drawn last, so that it lies on top.
        for game in row.games.iter().take(GAMES_DRAWN).rev() {
            page.push_str("<polyline points='");
            for (second, share) in game.pressure.iter().enumerate() {
                write!(page, "{second},{:.2} ", 1.0 - share)?;
            }
            page.push_str("'/>");
        }
        write!(page, "</svg>{}</div></figure>", time.labels(" s"))?;
    }
    page.write_str("</div>")
}

//! The dashboard. A live server and a report show the same page, fed by different scripts.
//!
//! The scripts are joined into one, so each sees what the earlier ones declare.

/// The markup, with gaps named `{policy}`, `{style}`, `{json}` and `{script}`.
pub const PAGE: &str = include_str!("../dashboard/page.html");

/// The style sheet.
pub const STYLE: &str = include_str!("../dashboard/style.css");

macro_rules! scripts {
    ($($own:literal),+) => {
        concat!(
            include_str!("../dashboard/scene.js"),
            include_str!("../dashboard/sentences.js"),
            include_str!("../dashboard/terrain.js"),
            include_str!("../dashboard/figures.js"),
            include_str!("../dashboard/map.js"),
            include_str!("../dashboard/panels.js"),
            include_str!("../dashboard/feed.js"),
            $(include_str!($own)),+
        )
    };
}

/// The script that watches the server that the page came from.
pub const LIVE_SCRIPT: &str =
    scripts!("../dashboard/matches.js", "../dashboard/event-log.js", "../dashboard/live.js");

/// The script that plays the game that is stored in the page.
pub const REPORT_SCRIPT: &str = scripts!("../dashboard/report.js");

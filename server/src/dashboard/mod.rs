//! The dashboard's page. A live server and a report show the same one, fed by different scripts.
//!
//! It is plain HTML, CSS and JavaScript, with no build step. The scripts are joined into one, so
//! each sees what the earlier ones declare.

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::digest::{SHA256, digest};

const SHARED_SCRIPTS: &str = concat!(
    include_str!("scene.js"),
    include_str!("terrain.js"),
    include_str!("figures.js"),
    include_str!("map.js"),
    include_str!("panels.js"),
    include_str!("feed.js"),
);

/// The page that watches the server that it came from.
pub(crate) fn live() -> String {
    page(include_str!("live.js"), "'self'", "null")
}

/// The page that plays a reel, which is given as JSON.
pub(crate) fn report(reel: &str) -> String {
    page(include_str!("report.js"), "'none'", reel)
}

/// Its policy lets nothing load or run but this style and this script, and lets no script turn a
/// string into markup.
fn page(own_script: &str, may_reach: &str, json: &str) -> String {
    // A browser hashes what it has parsed, and a checkout may have CRLF.
    let style = include_str!("style.css").replace('\r', "");
    let script = [SHARED_SCRIPTS, own_script].concat().replace('\r', "");
    let hash = |text: &str| BASE64_STANDARD.encode(digest(&SHA256, text.as_bytes()));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; img-src data:; \
         connect-src {may_reach}; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'",
        hash(&style),
        hash(&script),
    );
    // JSON has `<` only in strings, and without one no string can end or confuse its element.
    let json = json.replace('<', "\\u003c");
    format!(include_str!("page.html"), policy = policy, style = style, script = script, json = json)
}

//! Puts the dashboard's files together as one page, for a live server or for a report.

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::digest::{SHA256, digest};
use secondwind_web::dashboard::{LIVE_SCRIPT, PAGE, REPORT_SCRIPT, STYLE};

/// The page that watches the server that it came from.
pub(crate) fn live() -> String {
    page(LIVE_SCRIPT, "'self'", "null")
}

/// The page that plays a report, which is given as JSON.
pub(crate) fn report(report: &str) -> String {
    page(REPORT_SCRIPT, "'none'", report)
}

/// The page's policy lets only this style and this script load or run, and lets no script turn a
/// string into markup.
fn page(script: &str, may_reach: &str, json: &str) -> String {
    // A browser hashes what it has parsed, and a checkout may have CRLF.
    let style = STYLE.replace('\r', "");
    let script = script.replace('\r', "");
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
    fill(
        PAGE,
        &[("{policy}", &policy), ("{style}", &style), ("{json}", &json), ("{script}", &script)],
    )
}

/// Fills the gaps, which are given in the order that they come in. What has been put in is never
/// searched, so a player's text cannot pass for a gap.
fn fill(mut template: &str, gaps: &[(&str, &str)]) -> String {
    let mut page = String::new();
    for (gap, text) in gaps {
        let (before, after) = template.split_once(gap).expect("page.html has each gap, in order");
        page += before;
        page += text;
        template = after;
    }
    page + template
}

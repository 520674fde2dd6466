//! What the end-to-end tests share: the real programs, and ways to talk to them.

pub mod wire;

mod browser;
mod player;
mod program;
mod serve;

pub use browser::Browser;
pub use player::Player;
pub use program::{Finished, finish, program, run};
pub use serve::{Serve, http_agent};

use std::io::Write;
use std::time::{Duration, Instant};

/// How long a test waits for something that should take a moment. Only a failure waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Waits until `holds`, and panics with `what` if it never does.
#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Says that a test left something out. Unlike `eprintln!`, the test harness does not hide it.
pub fn skip(what: &str) {
    let _ = writeln!(std::io::stderr(), "skipped {what}");
}

/// Skips `what` for want of `tool`. With `SECONDWIND_REQUIRE_TOOLS=1`, as in CI, it fails instead.
#[track_caller]
pub fn skip_without(tool: &str, what: &str) {
    let required = std::env::var_os("SECONDWIND_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    assert!(!required, "SECONDWIND_REQUIRE_TOOLS is 1, but {tool} is not installed");
    skip(&format!("{what}, because {tool} is not installed"));
}

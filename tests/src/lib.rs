//! What the end-to-end tests share: the real programs, and ways to talk to them.

// The modules, in layers from the top down. Each imports only from the layers below its own.

mod browser;
mod lockstep;
mod player;
mod scripted;

pub mod wire;

mod serve;

mod program;
mod pure;

pub use browser::Browser;
pub use lockstep::Lockstep;
pub use player::Player;
pub use program::{Finished, finish, program, run};
pub use pure::{Pure, Stepped};
pub use scripted::Scripted;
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

/// Skips `what` because this machine lacks something that it `needs`. With
/// `SECONDWIND_REQUIRE_TOOLS` set to anything but `0` or nothing, as in CI, it fails instead.
///
/// This is the only way in which a test may leave something out.
#[track_caller]
pub fn skip_without(needs: &str, what: &str) {
    let setting = std::env::var_os("SECONDWIND_REQUIRE_TOOLS").unwrap_or_default();
    let required = !setting.is_empty() && setting != "0";
    assert!(!required, "SECONDWIND_REQUIRE_TOOLS is set, but {what} needs {needs}");
    // Unlike `eprintln!`, this is not hidden by the test harness.
    let _ = writeln!(std::io::stderr(), "skipped {what}, which needs {needs}");
}

/// The lines of a recording that `serve` has finished writing.
pub fn recorded_lines(file: &std::path::Path) -> String {
    String::from_utf8(zstd::decode_all(std::fs::File::open(file).unwrap()).unwrap()).unwrap()
}

//! The program's log.

use std::io::{self, IsTerminal, Write};
use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;

/// How many lines may wait for a slow reader. More are dropped, so the tick never waits for it.
const WAITING_LINES: usize = 8192;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// One JSON object a line
    Json,
}

/// Logs to `out` what `RUST_LOG` selects. Dropping the result writes the lines that still wait.
pub fn start(format: Format, out: impl Write + Send + 'static) -> WorkerGuard {
    let (out, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(WAITING_LINES).finish(out);
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into());
    let log = tracing_subscriber::fmt().with_env_filter(filter.from_env_lossy()).with_writer(out);
    match format {
        Format::Json => log.json().flatten_event(true).init(),
        Format::Text if io::stderr().is_terminal() => log.with_target(false).init(),
        Format::Text => log.with_target(false).with_ansi(false).init(),
    }
    guard
}

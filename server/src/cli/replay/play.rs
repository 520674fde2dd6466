//! `replay --play`: a server whose one match shows a recording.

use crate::cli::signals::Signals;
use crate::cli::{Failure, say};
use clap::Parser;
use secondwind::protocol::{TICKS_PER_SECOND, Ticks};
use secondwind::{Server, ServerOptions, Timeline};
use std::{io, thread};

/// How much of a recording is kept in memory to be shown.
pub const LONGEST: Ticks = Ticks(3600 * TICKS_PER_SECOND);

/// The options of a server that has the page at `address`, and its other ports on loopback.
pub fn options(address: &str) -> Result<ServerOptions, Failure> {
    let flags =
        ["", "--spectators", "--bind=127.0.0.1:0", "--admin=127.0.0.1:0", "--play", address];
    let why = |_| Failure::BadInput("--play takes a host and a port, as in 127.0.0.1:5522".into());
    ServerOptions::try_parse_from(flags).map_err(why)
}

/// Shows `timeline` until a signal comes.
pub fn serve(mut options: ServerOptions, timeline: Timeline) -> Result<(), Failure> {
    let data = tempfile::tempdir()?;
    let (first, last) = (timeline.first().0, timeline.last().0);
    (options.data, options.playback) = (data.path().into(), Some(timeline.into()));
    let signals = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut signal = signals.block_on(async { Signals::listen() })?;
    let server = Server::start(options)?;
    let url = server.play_url().unwrap_or_default();
    say(io::stdout(), &format!("ticks {first} to {last} are at {url}"));

    let control = server.control();
    thread::spawn(move || {
        signals.block_on(signal.next());
        control.stop();
    });
    Ok(server.wait()?)
}

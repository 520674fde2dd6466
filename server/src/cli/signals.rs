//! The signals that ask a server to stop.

use std::io;
#[cfg(unix)]
use tokio::signal::unix::{self, SignalKind};

#[derive(PartialEq)]
pub enum Signal {
    /// Ctrl-C, or the terminal has closed.
    Interrupt,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has SIGTERM"))]
    Terminate,
}

/// While one of these lives, the signals wait for it rather than end the process.
pub struct Signals {
    #[cfg(unix)]
    interrupt: unix::Signal,
    #[cfg(unix)]
    terminate: unix::Signal,
    #[cfg(unix)]
    hangup: Option<unix::Signal>,
}

#[cfg(unix)]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        let interrupt = unix::signal(SignalKind::interrupt())?;
        let hangup =
            (!is_hangup_ignored()).then(|| unix::signal(SignalKind::hangup())).transpose()?;
        Ok(Self { interrupt, terminate: unix::signal(SignalKind::terminate())?, hangup })
    }

    pub async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.interrupt.recv() => Signal::Interrupt,
            _ = self.terminate.recv() => Signal::Terminate,
            Some(()) = async { self.hangup.as_mut()?.recv().await } => Signal::Interrupt,
        }
    }
}

/// Whether the server was started to outlive its terminal, as by `nohup`, which a handler would
/// undo. Where the system does not say, output that goes elsewhere is taken for a sign of that.
#[cfg(unix)]
fn is_hangup_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()) {
        // SIGHUP is signal 1, and so the lowest bit.
        Some(ignored) => ignored & 1 == 1,
        None => !io::IsTerminal::is_terminal(&io::stdout()),
    }
}

#[cfg(not(unix))]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self {})
    }

    pub async fn next(&mut self) -> Signal {
        let _ = tokio::signal::ctrl_c().await;
        Signal::Interrupt
    }
}

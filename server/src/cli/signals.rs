//! The signals that ask a server to stop.

use std::io;
#[cfg(unix)]
use tokio::signal::unix::{self, SignalKind};
#[cfg(windows)]
use tokio::signal::windows;

#[derive(PartialEq)]
pub enum Signal {
    /// Ctrl-C, or the terminal has closed.
    Interrupt,
    /// SIGTERM, or Windows is shutting down.
    Terminate,
}

/// While one of these lives, the signals wait for it rather than end the process.
#[cfg(unix)]
pub struct Signals {
    interrupt: unix::Signal,
    terminate: unix::Signal,
    hangup: Option<unix::Signal>,
}

#[cfg(windows)]
pub struct Signals {
    interrupt: windows::CtrlC,
    ctrl_break: windows::CtrlBreak,
    close: windows::CtrlClose,
    shutdown: windows::CtrlShutdown,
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

#[cfg(windows)]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self {
            interrupt: windows::ctrl_c()?,
            ctrl_break: windows::ctrl_break()?,
            close: windows::ctrl_close()?,
            shutdown: windows::ctrl_shutdown()?,
        })
    }

    pub async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.interrupt.recv() => Signal::Interrupt,
            _ = self.ctrl_break.recv() => Signal::Interrupt,
            _ = self.close.recv() => Signal::Interrupt,
            _ = self.shutdown.recv() => Signal::Terminate,
        }
    }
}

//! The dedicated server: a [`ServerCore`](crate::ServerCore) joined to a clock, sockets, a disk and
//! threads.
//!
//! One thread runs the pure server and QUIC, one the disk, and one each HTTP port. The first never
//! waits for the others. Where there is room for several matches, their turns run on workers.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod start;

mod driver;

mod outputs;
mod turns;

mod journal;
mod options;
mod overload;
mod recorder;
mod sockets;
mod tracer;
mod workers;

pub use options::{ServeError, ServerOptions};
pub use sockets::Sockets;

use crate::control::{Control, Halt};
use start::{Ready, local};
use std::net::SocketAddr;
use std::panic::resume_unwind;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

/// A running server. Dropping it stops it.
///
/// ```
/// use secondwind::{Admin, Server, ServerOptions, WorldSource};
///
/// let data = tempfile::tempdir()?;
/// let mut options = ServerOptions::new(WorldSource::new("flat"), data.path().into());
/// options.bind = "127.0.0.1:0".parse()?;
/// options.admin = "127.0.0.1:0".parse()?;
/// let server = Server::start(options)?;
/// assert_eq!(Admin::open(data.path())?.command("state blocks.0,0,0")?.result, "stone");
/// server.stop()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Server {
    ready: Ready,
    thread: Option<JoinHandle<Result<(), ServeError>>>,
}

impl Server {
    /// Starts a server on threads of its own, and returns once logins work.
    pub fn start(options: ServerOptions) -> Result<Self, ServeError> {
        let (announce, announced) = mpsc::channel();
        let thread = thread::spawn(move || start::run(options, &announce));
        match announced.recv() {
            Ok(ready) => Ok(Self { ready, thread: Some(thread) }),
            Err(_) => Err(join(thread).expect_err("a server ends unannounced only by failing")),
        }
    }

    /// Where clients connect.
    pub fn quic_addr(&self) -> SocketAddr {
        self.ready.quic
    }

    /// Where HTTP is served.
    pub fn admin_addr(&self) -> SocketAddr {
        self.ready.admin
    }

    /// Where the players' page is served, if [`ServerOptions::play`] asked for it.
    pub fn play_addr(&self) -> Option<SocketAddr> {
        self.ready.play
    }

    /// Opens that page: by its domain if it has one, and otherwise on this machine.
    pub fn play_url(&self) -> Option<String> {
        self.ready.play_url.clone()
    }

    /// What clients pin: the SHA-256 of the certificate, in hex.
    pub fn fingerprint(&self) -> String {
        self.ready.fingerprint.clone()
    }

    /// Opens the dashboard. It holds the admin token, so keep it out of logs.
    pub fn dashboard_url(&self) -> String {
        format!("http://{}/#token={}", local(self.ready.admin), self.ready.token)
    }

    /// A way to command and stop the server from other threads.
    pub fn control(&self) -> Control {
        self.ready.control.clone()
    }

    /// Waits until something else stops the server. An error means that its last save, or
    /// its only match, failed.
    pub fn wait(mut self) -> Result<(), ServeError> {
        self.thread.take().map_or(Ok(()), join)
    }

    /// Saves, tells the clients and stops.
    pub fn stop(self) -> Result<(), ServeError> {
        self.ready.control.stop();
        self.wait()
    }

    /// Stops as a kill would, for tests: nobody is told, and all that no save has taken is lost.
    pub fn crash(self) {
        self.ready.control.halt(Halt::Crash);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.ready.control.stop();
        if let Some(Ok(Err(error))) = self.thread.take().map(JoinHandle::join) {
            tracing::error!(%error, "the server did not stop cleanly");
        }
    }
}

fn join<T>(thread: JoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

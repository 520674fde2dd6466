//! Tells a server that is busy from one whose process has been stopped.
//!
//! No fixed timeout would do: `tick step` and `backup` may take as long as they like, and the system
//! accepts connections for a stopped process. So while an answer is awaited, the server is asked
//! now and then whether it is there.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;
use ureq::Agent;
use ureq::config::Config;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, NextTimeout, TcpConnector, Transport,
};

/// How long a connection is quiet before the server is asked.
const QUIET: Duration = Duration::from_secs(2);
/// How long the server has to answer that.
const PATIENCE: Duration = Duration::from_secs(5);

/// An agent whose reads fail with [`io::ErrorKind::TimedOut`] once the server at `addr` is silent.
pub(super) fn agent(config: Config, addr: SocketAddr) -> Agent {
    let watchdog = Watchdog { agent: config.clone().into(), addr };
    let connector = ().chain(TcpConnector::default()).chain(watchdog);
    Agent::with_parts(config, connector, DefaultResolver::default())
}

#[derive(Clone, Debug)]
struct Watchdog {
    agent: Agent,
    addr: SocketAddr,
}

impl Watchdog {
    /// Any answer will do. So will a closed port, which is that of a server making its last save.
    fn check(&self) -> io::Result<()> {
        let request = self.agent.get(format!("http://{}/healthz", self.addr));
        match request.config().timeout_global(Some(PATIENCE)).build().call() {
            Err(ureq::Error::Timeout(_)) => {
                let why = format!(
                    "it has been silent for {} s, so its process may be suspended; \
                     if it goes on, it may still carry out what it was asked",
                    (QUIET + PATIENCE).as_secs()
                );
                Err(io::Error::new(io::ErrorKind::TimedOut, why))
            }
            _ => Ok(()),
        }
    }
}

impl<T: Transport> Connector<T> for Watchdog {
    type Out = Watched<T>;

    fn connect(
        &self,
        _: &ConnectionDetails,
        connection: Option<T>,
    ) -> Result<Option<Self::Out>, ureq::Error> {
        Ok(connection.map(|connection| Watched { connection, watchdog: self.clone() }))
    }
}

#[derive(Debug)]
struct Watched<T> {
    connection: T,
    watchdog: Watchdog,
}

impl<T: Transport> Transport for Watched<T> {
    fn await_input(&mut self, mut timeout: NextTimeout) -> Result<bool, ureq::Error> {
        timeout.after = QUIET.into();
        loop {
            match self.connection.await_input(timeout) {
                Err(ureq::Error::Timeout(_)) => self.watchdog.check()?,
                other => return other,
            }
        }
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.connection.transmit_output(amount, timeout)
    }

    fn buffers(&mut self) -> &mut dyn Buffers {
        self.connection.buffers()
    }

    fn is_open(&mut self) -> bool {
        self.connection.is_open()
    }
}

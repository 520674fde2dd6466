//! A client's connections, which any task or thread may hold. One task drives all that share a
//! socket.

use super::alarm::Alarm;
use super::connection::Connection;
use super::endpoint::{ConnectionKey, Endpoint};
use crate::wire::{Farewell, Goodbye, Packet};
use quinn_proto::crypto;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::sync::Notify;

/// The longest that the task reads before it lets others have the endpoint and the thread.
const LONGEST_READ: Duration = Duration::from_millis(2);

/// An endpoint with a task of its own, which lasts until the last connection has closed.
#[derive(Debug)]
pub struct ClientEndpoint(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    endpoint: Mutex<Endpoint>,
    /// Tells the task that there is something to send.
    has_work: Notify,
    /// Tells waiting callers that the task has read and flushed.
    has_run: Notify,
    /// Whether the [`ClientEndpoint`] has been dropped, so that no new connection can come.
    is_abandoned: AtomicBool,
}

/// One end of a connection. Dropping it closes the connection.
#[derive(Debug)]
pub struct Wire {
    shared: Arc<Shared>,
    /// `None` only during `drop`.
    key: Option<ConnectionKey>,
    /// Packets wait here until the lock is free, so that the callback may use other wires.
    arrived: Vec<Packet>,
}

impl ClientEndpoint {
    /// Binds a socket, and starts its task on the current tokio runtime.
    pub fn bind(local: SocketAddr) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            endpoint: Mutex::new(Endpoint::client(local)?),
            has_work: Notify::new(),
            has_run: Notify::new(),
            is_abandoned: AtomicBool::new(false),
        });
        tokio::spawn(shared.clone().drive());
        Ok(Self(shared))
    }

    /// Shakes hands with `server`.
    pub async fn connect(
        &self,
        server: SocketAddr,
        tls: Arc<dyn crypto::ClientConfig>,
    ) -> Result<Wire, Goodbye> {
        let key = self.0.endpoint().connect(server, tls);
        let key = key.map_err(|error| Goodbye::new(Farewell::Lost, error))?;
        let wire = Wire { shared: self.0.clone(), key: Some(key), arrived: Vec::new() };
        self.0.has_work.notify_one();
        // A connection that ends just after its handshake still gives its goodbye in `receive`.
        let outcome = |connection: &Connection| match connection.goodbye() {
            _ if connection.has_shaken_hands() => Some(Ok(())),
            goodbye => goodbye.cloned().map(Err),
        };
        self.0.wait_for(|| wire.look(outcome)).await?;
        Ok(wire)
    }

    /// Waits until every connection has ended, and its goodbye has had time to arrive.
    pub async fn drain(&self) {
        self.0.wait_for(|| self.0.endpoint().is_idle().then_some(())).await;
    }
}

impl Drop for ClientEndpoint {
    fn drop(&mut self) {
        self.0.is_abandoned.store(true, Ordering::Release);
        self.0.has_work.notify_one();
    }
}

impl Shared {
    fn endpoint(&self) -> MutexGuard<'_, Endpoint> {
        self.endpoint.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn drive(self: Arc<Self>) {
        let mut alarm = Alarm::new(&self.endpoint());
        loop {
            let wake = {
                let mut endpoint = self.endpoint();
                endpoint.read(LONGEST_READ);
                endpoint.flush();
                if endpoint.is_empty() && self.is_abandoned.load(Ordering::Acquire) {
                    return;
                }
                endpoint.next_wake()
            };
            self.has_run.notify_waiters();
            tokio::select! {
                () = alarm.wait(wake) => {}
                () = self.has_work.notified() => {}
            }
        }
    }

    /// Waits for a condition that only the endpoint's task can change.
    async fn wait_for<T>(&self, outcome: impl Fn() -> Option<T>) -> T {
        loop {
            let has_run = self.has_run.notified();
            if let Some(outcome) = outcome() {
                return outcome;
            }
            has_run.await;
        }
    }
}

impl Wire {
    /// Sends `packet` without waiting. A peer that lets too much pile up is disconnected.
    pub fn send(&mut self, packet: Packet) {
        self.shared.endpoint().send(self.key(), packet);
        self.shared.has_work.notify_one();
    }

    /// Delivers every packet that has arrived, without waiting. After a [`Packet::Close`] the wire
    /// is of no more use.
    pub fn receive(&mut self, deliver: impl FnMut(Packet)) {
        let Some(key) = &self.key else { return };
        self.shared.endpoint().receive(key, |packet, _| self.arrived.push(packet));
        if self.arrived.iter().any(|packet| !matches!(packet, Packet::Datagram(_))) {
            // Reading a stream makes room in it, which the peer has to be told.
            self.shared.has_work.notify_one();
        }
        self.arrived.drain(..).for_each(deliver);
    }

    /// Inspects the connection, for its address, round trip or goodbye.
    #[doc(hidden)]
    pub fn look<T>(&self, look: impl FnOnce(&Connection) -> T) -> T {
        look(self.shared.endpoint().connection(self.key()))
    }

    fn key(&self) -> &ConnectionKey {
        self.key.as_ref().expect("a wire has its key until it is dropped")
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        if let Some(key) = self.key.take() {
            self.shared.endpoint().release(key);
            self.shared.has_work.notify_one();
        }
    }
}

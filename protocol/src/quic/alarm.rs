//! Sleeping, in a tokio runtime, until an endpoint has work.

use super::endpoint::Endpoint;
use super::schedule::{READ_SOON, Wake};
use std::io::{self, ErrorKind};
use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Instant;
use tokio::io::Interest;

/// Waits for one endpoint. It borrows nothing, so others can use the endpoint meanwhile.
#[derive(Debug)]
pub struct Alarm {
    socket: Arc<UdpSocket>,
    /// A copy of the socket that tokio watches. While it exists every packet wakes the thread,
    /// whether or not a task waits for it, so a crowded endpoint has none.
    watched: Option<tokio::net::UdpSocket>,
}

impl Alarm {
    /// An alarm for `endpoint`.
    pub fn new(endpoint: &Endpoint) -> Self {
        Self { socket: endpoint.udp(), watched: None }
    }

    /// Waits for `wake`. The endpoint must then be read. It is safe to cancel.
    pub async fn wait(&mut self, wake: Wake) {
        if !wake.on_packet {
            self.watched = None;
            return until(wake.at).await;
        }
        if self.watched.is_none() {
            self.watched = self.socket.try_clone().and_then(tokio::net::UdpSocket::from_std).ok();
        }
        tokio::select! {
            () = until(wake.at) => {}
            () = packet_on(self.watched.as_ref()) => {}
        }
    }
}

async fn until(time: Option<Instant>) {
    match time {
        // A timer would round even a deadline in the past up to the next millisecond.
        Some(time) if time <= Instant::now() => tokio::task::yield_now().await,
        Some(time) => tokio::time::sleep_until(time.into()).await,
        None => std::future::pending().await,
    }
}

async fn packet_on(watched: Option<&tokio::net::UdpSocket>) {
    if let Some(socket) = watched
        && socket.readable().await.is_ok()
    {
        // The endpoint does the reading. This tells tokio to wait for a newer packet next time.
        let _ = socket
            .try_io(Interest::READABLE, || io::Result::<()>::Err(ErrorKind::WouldBlock.into()));
    } else {
        // A program that has run out of file descriptors falls back to polling.
        tokio::time::sleep(READ_SOON).await;
    }
}

//! Bare connections, for sending what no real client would.

use crate::{Serve, until};
use secondwind_protocol::quic::Wire;
use secondwind_protocol::{Goodbye, Hello, Packet, Profile, Request, RequestFrame, codec};
use secondwind_sim::{ConnectError, Dialer};
use std::net::SocketAddr;
use std::sync::LazyLock;
use tokio::runtime::Runtime;

/// Drives every connection of every test.
pub static NETWORK: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A connection to `server` on which nothing has been said, if it has this fingerprint.
pub fn dial(server: &Serve, fingerprint: &str) -> Result<Wire, ConnectError> {
    dial_at(server.quic, fingerprint)
}

/// Connects as [`dial`] does, by the server's address.
pub fn dial_at(server: SocketAddr, fingerprint: &str) -> Result<Wire, ConnectError> {
    let pin = Some(fingerprint.parse().unwrap());
    NETWORK.block_on(async { Ok(Dialer::new()?.dial(server, pin).await?.0) })
}

/// A client's first frame.
pub fn hello(version: u32, name: &str) -> Vec<u8> {
    Hello { version, name: name.into(), secret: [1; 32] }.frame_with(&Profile::default())
}

/// The frame that makes `request`.
pub fn request_frame(request: Request) -> Vec<u8> {
    codec::frame(&RequestFrame::from(request))
}

/// A new connection on which `bytes` have been sent.
pub fn say(server: &Serve, bytes: Vec<u8>) -> Wire {
    let mut wire = dial(server, &server.fingerprint).unwrap();
    wire.send(Packet::Control(bytes.into()));
    wire
}

/// Reads all that comes, until the server hangs up.
#[track_caller]
pub fn goodbye(mut wire: Wire) -> Goodbye {
    let mut last = None;
    until("the server hangs up", || {
        wire.receive(|packet| last = Some(packet));
        matches!(last, Some(Packet::Close(_)))
    });
    let Some(Packet::Close(goodbye)) = last else { unreachable!() };
    goodbye
}

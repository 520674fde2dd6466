//! A [`Link`] made of real UDP packets, on loopback.

use super::Link;
use rand_pcg::Pcg32;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use tokio::net::UdpSocket;

/// Larger than any packet that QUIC's search for the path's limit will try.
const PACKET_BYTES: usize = 2048;

/// Starts relaying between `server` and whoever else writes to the address returned, for as long
/// as the runtime lasts.
pub(super) async fn start(
    server: SocketAddr,
    link: Link,
    mut rng: Pcg32,
) -> io::Result<SocketAddr> {
    let socket = Arc::new(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).await?);
    let address = socket.local_addr()?;
    tokio::spawn(async move {
        let mut buffer = [0; PACKET_BYTES];
        let mut client = None;
        while let Ok((length, from)) = socket.recv_from(&mut buffer).await {
            client = client.or(Some(from));
            let Some(to) = (if from == server { client } else { Some(server) }) else { continue };
            for delay in link.copies(&mut rng) {
                let socket = socket.clone();
                let packet = buffer[..length].to_vec();
                tokio::spawn(async move {
                    tokio::time::sleep(delay).await;
                    // A send that fails is only one more lost packet.
                    let _ = socket.send_to(&packet, to).await;
                });
            }
        }
    });
    Ok(address)
}

//! The floor: a bare quinn server that only trades datagrams, with the same QUIC settings.
//!
//! It is quinn as it comes. The real server's way of sleeping between steps is not applied here, so
//! this is a baseline to compare with, and not the least that QUIC can cost.

use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Connection, Endpoint, EndpointConfig, ServerConfig, Side, TokioRuntime};
use rustls::pki_types::PrivatePkcs8KeyDer;
use secondwind_sim::protocol::{TICK, codec, quic};
use std::io::{self, Read};
use std::net::UdpSocket;
use std::process::ExitCode;
use std::sync::Arc;
use tokio::sync::mpsc;

#[derive(clap::Args)]
pub struct Floor {
    /// The size of the datagram that each client is sent every tick
    #[arg(value_parser = clap::value_parser!(u16).range(..=1100))]
    bytes: u16,
}

impl Floor {
    /// Serves until standard input closes.
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let made = rcgen::generate_simple_self_signed(["floor".to_owned()])?;
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        #[expect(deprecated, reason = "it has ring, the provider that the real server uses")]
        let tls = rustls::ServerConfig::builder().with_no_client_auth();
        let mut tls = tls.with_single_cert(vec![made.cert.der().clone()], key.into())?;
        tls.alpn_protocols = vec![quic::ALPN.to_vec()];
        let mut config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));
        config.transport_config(Arc::new(quic::transport(Side::Server)));
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20)?;
        socket2::SockRef::from(&socket).set_send_buffer_size(4 << 20)?;
        let endpoint =
            Endpoint::new(EndpointConfig::default(), Some(config), socket, Arc::new(TokioRuntime))?;
        println!("ready quic={}", endpoint.local_addr()?);

        let (arrived, mut arrivals) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(incoming) = endpoint.accept().await {
                let arrived = arrived.clone();
                tokio::spawn(async move { arrived.send(incoming.await.ok()?).ok() });
            }
        });
        let orphaned = std::thread::spawn(|| io::stdin().read(&mut [0]));
        let mut clients = Vec::<(Connection, u32)>::new();
        let mut clock = tokio::time::interval(TICK);
        while !orphaned.is_finished() {
            clock.tick().await;
            while let Ok(client) = arrivals.try_recv() {
                clients.push((client, 0));
            }
            // Like the real server, it reads once a tick and has no task for each client.
            clients.retain_mut(|(client, number)| {
                while let Some(Ok(_)) =
                    futures_util::FutureExt::now_or_never(client.read_datagram())
                {}
                *number += 1;
                let mut datagram = codec::encode(number);
                datagram.resize(datagram.len().max(self.bytes.into()), 0);
                client.send_datagram(datagram.into()).is_ok()
            });
        }
        Ok(ExitCode::SUCCESS)
    }
}

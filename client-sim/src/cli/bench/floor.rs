//! The floor: the server's own QUIC driver with no game. It only exchanges datagrams.

use quinn_proto::crypto::rustls::QuicServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use secondwind_sim::protocol::quic::{self, Alarm, ConnectionKey, Endpoint};
use secondwind_sim::protocol::{Packet, TICK, codec};
use std::io::{self, Read};
use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Floor {
    /// The size of the datagram that each client is sent every tick
    #[arg(value_parser = clap::value_parser!(u16).range(..=1100))]
    bytes: u16,
}

struct Client {
    key: ConnectionKey,
    datagrams_sent: u32,
}

impl Floor {
    /// Serves until standard input closes.
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let mut endpoint = Endpoint::server((Ipv4Addr::LOCALHOST, 0).into(), Arc::new(tls()?))?;
        println!("ready quic={}", endpoint.local_addr()?);

        let orphaned = std::thread::spawn(|| io::stdin().read(&mut [0]));
        let mut clients = Vec::new();
        let mut alarm = Alarm::new(&endpoint);
        let mut clock = tokio::time::interval(TICK);
        while !orphaned.is_finished() {
            let is_step = tokio::select! {
                _ = clock.tick() => true,
                () = alarm.wait(endpoint.next_wake()) => false,
            };
            for client in endpoint.read(TICK / 2) {
                let key = endpoint.accept(client);
                clients.extend(key.map(|key| Client { key, datagrams_sent: 0 }));
            }
            if is_step {
                for client in &mut clients {
                    self.exchange(client, &mut endpoint);
                }
            }
            endpoint.flush();
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Discards a client's packets, and sends the client a numbered datagram.
    fn exchange(&self, client: &mut Client, endpoint: &mut Endpoint) {
        if endpoint.connection(&client.key).has_lanes() {
            endpoint.receive(&client.key, |_, _| {});
            client.datagrams_sent += 1;
            let mut datagram = codec::flat::encode(&client.datagrams_sent);
            datagram.resize(datagram.len().max(self.bytes.into()), 0);
            endpoint.send(&client.key, Packet::Datagram(datagram.into()));
            endpoint.seal(&client.key);
        }
    }
}

fn tls() -> anyhow::Result<QuicServerConfig> {
    let made = rcgen::generate_simple_self_signed(["floor".to_owned()])?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[expect(deprecated, reason = "it has ring, the provider that the real server uses")]
    let tls = rustls::ServerConfig::builder().with_no_client_auth();
    let mut tls = tls.with_single_cert(vec![made.cert.der().clone()], key.into())?;
    tls.alpn_protocols = vec![quic::ALPN.to_vec()];
    Ok(tls.try_into()?)
}

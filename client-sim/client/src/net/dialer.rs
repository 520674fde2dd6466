//! Opening QUIC connections to a server that is known by its certificate's fingerprint.

use crate::identity::{Fingerprint, Keyring, KeyringError};
use quinn_proto::crypto::rustls::QuicClientConfig;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};
use secondwind_protocol::quic::{self, ClientEndpoint, Wire};
use secondwind_protocol::{Farewell, Goodbye};
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// A socket for each bot costs a third more CPU than a few that are shared.
const BOTS_PER_SOCKET: u32 = 250;

const UNANSWERED: &str = "timed out: no server is there, or it is too busy to answer";

/// Why a bot could not join.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// The server is not the one that was expected. Nothing was sent to it.
    #[error("wrong fingerprint: the server at {server} has {found}, and {expected} was expected")]
    WrongFingerprint {
        /// The server's address.
        server: SocketAddr,
        /// The fingerprint that was given.
        expected: Fingerprint,
        /// The fingerprint that the server has.
        found: Fingerprint,
    },
    /// The server is not the one that the keyring remembers. Nothing was sent to it.
    #[error(
        "wrong fingerprint: the server at {server} has {found}, not the one remembered from first \
         use; if it has a new data folder or certificate, delete {}", pin.display()
    )]
    Changed {
        /// The server's address.
        server: SocketAddr,
        /// The fingerprint that the server has now.
        found: Fingerprint,
        /// The file that remembers the old fingerprint.
        pin: PathBuf,
    },
    /// The keyring cannot be read or written.
    #[error(transparent)]
    Keyring(#[from] KeyringError),
    /// The handshake failed.
    #[error("cannot connect to {server}: {why}")]
    Unreachable {
        /// The address that was dialled.
        server: SocketAddr,
        /// The reason for the failure.
        why: String,
    },
    /// The server answered, and did not let the player in.
    #[error("the server turned the player away: {0}")]
    TurnedAway(#[from] Goodbye),
    /// A socket could not be opened, or a host name could not be resolved.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// One UDP socket that many connections share. It must be made inside a tokio runtime.
#[derive(Clone, Debug)]
pub struct Dialer {
    endpoint: Arc<ClientEndpoint>,
}

impl Dialer {
    /// With many more handshakes than this in flight, a server starts to lose them.
    #[doc(hidden)]
    pub const MAX_HANDSHAKES: usize = 64;

    /// A dialer for IPv4 servers.
    pub fn new() -> io::Result<Self> {
        Self::bind((Ipv4Addr::UNSPECIFIED, 0).into())
    }

    /// A dialer for servers of the same IP version as `server`.
    pub fn reaching(server: SocketAddr) -> io::Result<Self> {
        if server.is_ipv4() { Self::new() } else { Self::bind((Ipv6Addr::UNSPECIFIED, 0).into()) }
    }

    /// Enough dialers for `bots` bots to share, and at least one.
    #[doc(hidden)]
    pub fn pool(server: SocketAddr, bots: u32) -> io::Result<Vec<Self>> {
        let sockets = bots.div_ceil(BOTS_PER_SOCKET).max(1);
        (0..sockets).map(|_| Self::reaching(server)).collect()
    }

    fn bind(local: SocketAddr) -> io::Result<Self> {
        Ok(Self { endpoint: Arc::new(ClientEndpoint::bind(local)?) })
    }

    /// Connects to `server`, and returns the fingerprint that it proved to have. With no `expected`
    /// fingerprint, any is accepted, and the caller should pin it from then on.
    pub async fn dial(
        &self,
        server: SocketAddr,
        expected: Option<Fingerprint>,
    ) -> Result<(Wire, Fingerprint), ConnectError> {
        #[expect(
            deprecated,
            reason = "ring has no post-quantum key exchange, and is what quinn uses"
        )]
        let provider = Arc::new(crypto::ring::default_provider());
        let pin = Arc::new(Pin { expected, found: OnceLock::new(), provider });
        let connected = self.handshake(server, &pin).await;
        match (connected, expected, pin.found.get().copied()) {
            (_, Some(expected), Some(found)) if found != expected => {
                Err(ConnectError::WrongFingerprint { server, expected, found })
            }
            (Ok(wire), _, Some(found)) => Ok((wire, found)),
            (failed, ..) => {
                let why =
                    failed.err().map_or("it has no certificate".into(), |why| why.to_string());
                Err(ConnectError::Unreachable { server, why })
            }
        }
    }

    /// Connects to the server that `keyring` remembers at this address, or remembers this one.
    pub async fn dial_known(
        &self,
        server: SocketAddr,
        keyring: &Keyring,
    ) -> Result<(Wire, Fingerprint), ConnectError> {
        let changed =
            |found| ConnectError::Changed { server, found, pin: keyring.pin_file(server) };
        match self.dial(server, keyring.known(server)?).await {
            Ok((wire, found)) if keyring.remember(server, found)? == found => Ok((wire, found)),
            Ok((_, found)) | Err(ConnectError::WrongFingerprint { found, .. }) => {
                keyring.keep_former(server)?;
                Err(changed(found))
            }
            Err(error) => Err(error),
        }
    }

    /// Waits until every connection has closed, so that their goodbyes are not lost at exit.
    pub async fn drain(&self) {
        self.endpoint.drain().await;
    }

    async fn handshake(
        &self,
        server: SocketAddr,
        pin: &Arc<Pin>,
    ) -> Result<Wire, Box<dyn std::error::Error + Send + Sync>> {
        let mut tls = rustls::ClientConfig::builder_with_provider(pin.provider.clone())
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .dangerous()
            .with_custom_certificate_verifier(pin.clone())
            .with_no_client_auth();
        tls.alpn_protocols = vec![quic::ALPN.to_vec()];
        match self.endpoint.connect(server, Arc::new(QuicClientConfig::try_from(tls)?)).await {
            Ok(wire) => Ok(wire),
            Err(Goodbye { why: Farewell::Silent, .. }) => Err(UNANSWERED.into()),
            Err(Goodbye { text, .. }) => Err(text.into()),
        }
    }
}

/// The address that `server` names. IPv4 comes first, because a server listens there by default.
pub async fn resolve(server: impl tokio::net::ToSocketAddrs) -> io::Result<SocketAddr> {
    let addresses = tokio::net::lookup_host(server).await?;
    addresses
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| io::Error::other("the host has no address"))
}

/// Trusts a certificate by its fingerprint alone. The server must still prove it has the key.
#[derive(Debug)]
struct Pin {
    expected: Option<Fingerprint>,
    found: OnceLock<Fingerprint>,
    provider: Arc<CryptoProvider>,
}

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let found = Fingerprint::of(certificate);
        self.found.get_or_init(|| found);
        if self.expected.is_some_and(|expected| expected != found) {
            return Err(CertificateError::ApplicationVerificationFailure.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _message: &[u8],
        _certificate: &CertificateDer<'_>,
        _signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(rustls::PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

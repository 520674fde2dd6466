//! The certificates that the page's port presents, which change while it is served.

use parking_lot::RwLock;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use std::sync::Arc;

/// The protocol that an authority asks for when it checks who has the domain (RFC 8737).
pub(super) const CHALLENGE_ALPN: &[u8] = b"acme-tls/1";

/// With no certificate yet, a browser's handshake fails.
#[derive(Debug, Default)]
pub(super) struct Presented {
    certificate: RwLock<Option<Arc<CertifiedKey>>>,
    challenge: RwLock<Option<Arc<CertifiedKey>>>,
}

impl Presented {
    pub fn certificate(&self) -> Option<Arc<CertifiedKey>> {
        self.certificate.read().clone()
    }

    /// Connections that are open carry on as they are.
    pub fn set_certificate(&self, certificate: CertifiedKey) {
        *self.certificate.write() = Some(Arc::new(certificate));
    }

    pub fn set_challenge(&self, answer: Option<CertifiedKey>) {
        *self.challenge.write() = answer.map(Arc::new);
    }
}

impl ResolvesServerCert for Presented {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let is_authority = hello.alpn().is_some_and(|offered| offered.eq([CHALLENGE_ALPN]));
        if is_authority { self.challenge.read().clone() } else { self.certificate() }
    }
}

//! HTTPS for the players' page. Its certificate is for browsers, and is renewed every few weeks.
//! The one that QUIC clients pin is another, and never changes with it.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod acme;
mod files;

mod authority;
mod presented;
mod validity;

use crate::control::Control;
use crate::net::certificate::{Certificate, CertificateError, crypto_provider};
use crate::store::folder::Folder;
use presented::{CHALLENGE_ALPN, Presented};
use std::io;
use std::sync::Arc;
use tokio_rustls::TlsAcceptor;

/// The page's certificate, and the means to renew it.
pub(crate) struct Https {
    presented: Arc<Presented>,
    source: Source,
}

enum Source {
    Acme(acme::Subscription),
    Files(Certificate),
}

impl Https {
    /// Has the authority at `directory` certify `domain`. A certificate that `data` has kept is
    /// used meanwhile.
    pub fn by_acme(domain: &str, directory: &str, data: &Folder) -> Result<Self, CertificateError> {
        let presented = Arc::default();
        let subscription = acme::Subscription::open(domain, directory, data, &presented)?;
        Ok(Self { presented, source: Source::Acme(subscription) })
    }

    /// Uses the operator's certificate.
    pub fn from_files(files: &Certificate) -> Result<Self, CertificateError> {
        let presented = Arc::<Presented>::default();
        presented.set_certificate(files.read()?);
        Ok(Self { presented, source: Source::Files(files.clone()) })
    }

    /// Renews the certificate until the server halts. Nothing waits for that thread, so a slow
    /// authority cannot hold up a restart.
    pub fn start(self, control: Control) -> io::Result<TlsAcceptor> {
        let mut tls = rustls::ServerConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_no_client_auth()
            .with_cert_resolver(self.presented.clone());
        tls.alpn_protocols = vec![b"http/1.1".to_vec(), CHALLENGE_ALPN.to_vec()];

        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let renewing = async move {
            tokio::select! {
                () = self.keep_renewed() => {}
                _ = control.halted() => {}
            }
        };
        std::thread::spawn(move || runtime.block_on(renewing));
        Ok(TlsAcceptor::from(Arc::new(tls)))
    }

    async fn keep_renewed(&self) {
        match &self.source {
            Source::Acme(subscription) => subscription.keep_renewed(&self.presented).await,
            Source::Files(files) => files::watch(files, &self.presented).await,
        }
    }
}

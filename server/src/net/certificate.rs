//! The certificate that clients pin.

mod self_signed;

use crate::store::Identity;
use crate::store::folder::Folder;
use quinn_proto::crypto::rustls::QuicServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use secondwind_protocol::quic::ALPN;
use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Two PEM files: a certificate chain, the server's own first, and its private key.
#[derive(Clone, Debug)]
pub struct Certificate {
    chain: PathBuf,
    key: PathBuf,
}

/// Why a certificate cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", file.display())]
pub struct CertificateError {
    file: PathBuf,
    why: String,
    /// The system's error code, if the system failed.
    os_error: Option<i32>,
}

impl CertificateError {
    pub(crate) fn io_error(&self) -> Option<io::Error> {
        self.os_error.map(io::Error::from_raw_os_error)
    }
}

fn error_in<E>(file: &Path, what: &str) -> impl FnOnce(E) -> CertificateError
where
    E: Into<Box<dyn Error>>,
{
    move |error| {
        let error = error.into();
        let os_error = error.downcast_ref().and_then(io::Error::raw_os_error);
        CertificateError { file: file.into(), why: format!("{what}: {error}"), os_error }
    }
}

/// The SHA-256 of a certificate, in hex.
fn fingerprint_of(certificate: &CertificateDer) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, certificate))
}

/// The certificate that a server presents, ready for use.
pub(crate) struct Credentials {
    pub tls: QuicServerConfig,
    pub fingerprint: String,
    /// The part that the save keeps.
    pub identity: Identity,
}

impl Credentials {
    /// Takes the operator's `own` certificate, or else the data folder's. It warns if the save
    /// `has_accounts` that were used with another, which `saved` tells.
    pub fn choose(
        own: Option<&Certificate>,
        data: &Folder,
        saved: Identity,
        has_accounts: bool,
    ) -> Result<Self, CertificateError> {
        let Identity { fingerprint: before, self_signed: mut carried } = saved;
        let mut is_new = false;
        let (tls, fingerprint) = match own {
            Some(own) => own.load()?,
            None => {
                let files = self_signed::files_in(data);
                is_new = self_signed::complete(&files, carried.as_ref())?;
                let loaded = files.load()?;
                carried = Some(self_signed::adopt(&files, carried, data)?);
                loaded
            }
        };
        // A version 1 save does not know its fingerprint, but it cannot be one that was just made.
        let has_changed = before.as_ref().map_or(is_new, |before| *before != fingerprint);
        if has_changed && has_accounts {
            tracing::warn!(
                before,
                now = fingerprint,
                "this save's accounts were used under another certificate fingerprint; players \
                 must accept the new one, and those with an older client need `account reset`"
            );
        }
        let identity = Identity { fingerprint: Some(fingerprint.clone()), self_signed: carried };
        Ok(Self { tls, fingerprint, identity })
    }
}

fn read(file: &Path) -> Result<String, CertificateError> {
    let text = std::fs::read_to_string(file).map_err(error_in(file, "cannot read it as PEM"))?;
    Ok(text.replace('\u{feff}', ""))
}

impl Certificate {
    /// The operator's own. The files are read when the server starts.
    pub fn from_pem_files(chain: PathBuf, key: PathBuf) -> Self {
        Self { chain, key }
    }

    /// The TLS settings, and the fingerprint: the SHA-256 of the first certificate, in hex.
    fn load(&self) -> Result<(QuicServerConfig, String), CertificateError> {
        let unreadable = "cannot read a PEM certificate";
        let chain: Vec<_> = CertificateDer::pem_slice_iter(read(&self.chain)?.as_bytes())
            .collect::<Result<_, _>>()
            .map_err(error_in(&self.chain, unreadable))?;
        let own =
            chain.first().ok_or("there is none").map_err(error_in(&self.chain, unreadable))?;
        let fingerprint = fingerprint_of(own);
        let key = PrivateKeyDer::from_pem_slice(read(&self.key)?.as_bytes())
            .map_err(error_in(&self.key, "cannot read a PEM private key"))?;
        let mismatch = format!("cannot use it as the key of {}", self.chain.display());
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but is the lighter build"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut tls = rustls::ServerConfig::builder_with_provider(provider)
            .with_protocol_versions(&[&rustls::version::TLS13])
            .and_then(|tls| tls.with_no_client_auth().with_single_cert(chain, key))
            .map_err(error_in(&self.key, &mismatch))?;
        tls.alpn_protocols = vec![ALPN.to_vec()];
        Ok((tls.try_into().map_err(error_in(&self.key, &mismatch))?, fingerprint))
    }
}

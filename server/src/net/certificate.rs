//! Certificates in PEM files, and the one that clients pin.

mod self_signed;

use crate::store::Identity;
use crate::store::folder::Folder;
use quinn_proto::crypto::rustls::QuicServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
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

pub(crate) fn error_in<E>(file: &Path, what: &str) -> impl FnOnce(E) -> CertificateError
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

    /// The chain and its key, as the files have them now.
    pub(crate) fn read(&self) -> Result<CertifiedKey, CertificateError> {
        parse((&self.chain, &read(&self.chain)?), (&self.key, &read(&self.key)?))
    }

    /// QUIC's settings, and the fingerprint: the SHA-256 of the first certificate, in hex.
    fn load(&self) -> Result<(QuicServerConfig, String), CertificateError> {
        let unusable = "cannot use it for QUIC";
        let certified = self.read()?;
        let own = certified.end_entity_cert().map_err(error_in(&self.chain, unusable))?;
        let fingerprint = fingerprint_of(own);
        let mut tls = rustls::ServerConfig::builder_with_provider(crypto_provider())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .map_err(error_in(&self.chain, unusable))?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(certified)));
        tls.alpn_protocols = vec![ALPN.to_vec()];
        Ok((tls.try_into().map_err(error_in(&self.chain, unusable))?, fingerprint))
    }
}

/// Reads a chain and its key. Each comes as its file, for errors to name, and its PEM.
pub(crate) fn parse(
    (chain_file, chain): (&Path, &str),
    (key_file, key): (&Path, &str),
) -> Result<CertifiedKey, CertificateError> {
    let unreadable = "cannot read a PEM certificate";
    let chain: Vec<_> = CertificateDer::pem_slice_iter(chain.as_bytes())
        .collect::<Result<_, _>>()
        .map_err(error_in(chain_file, unreadable))?;
    if chain.is_empty() {
        return Err(error_in(chain_file, unreadable)("there is none"));
    }
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
        .map_err(error_in(key_file, "cannot read a PEM private key"))?;
    let mismatch = format!("cannot use it as the key of {}", chain_file.display());
    CertifiedKey::from_der(chain, key, &crypto_provider()).map_err(error_in(key_file, &mismatch))
}

/// The cryptography of all the server's TLS.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is the lighter build")]
pub(crate) fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

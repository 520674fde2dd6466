//! The certificate that clients pin.

use crate::store::folder::{self, Folder, Readers};
use quinn::crypto::rustls::QuicServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use secondwind_protocol::quic::ALPN;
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
}

fn error_in<E: ToString>(file: &Path, what: &str) -> impl FnOnce(E) -> CertificateError {
    move |error| CertificateError {
        file: file.into(),
        why: format!("{what}: {}", error.to_string()),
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

    /// The data folder's self-signed certificate, which is made on the first start.
    pub(crate) fn self_signed_in(data: &Folder) -> Result<Self, CertificateError> {
        let chain = data.file("cert.pem");
        let key = data.file("key.pem");
        if !chain.exists() {
            let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])
                .map_err(error_in(&chain, "cannot make it"))?;
            // The key goes first, so that a certificate is never without one.
            folder::replace(&key, &made.signing_key.serialize_pem(), Readers::Owner)
                .map_err(error_in(&key, "cannot write it"))?;
            folder::replace(&chain, &made.cert.pem(), Readers::Anyone)
                .map_err(error_in(&chain, "cannot write it"))?;
        }
        Ok(Self { chain, key })
    }

    /// The TLS settings, and the fingerprint: the SHA-256 of the first certificate, in hex.
    pub(crate) fn load(&self) -> Result<(QuicServerConfig, String), CertificateError> {
        let unreadable = "cannot read a PEM certificate";
        let chain: Vec<_> = CertificateDer::pem_slice_iter(read(&self.chain)?.as_bytes())
            .collect::<Result<_, _>>()
            .map_err(error_in(&self.chain, unreadable))?;
        let own =
            chain.first().ok_or("there is none").map_err(error_in(&self.chain, unreadable))?;
        let fingerprint = hex::encode(ring::digest::digest(&ring::digest::SHA256, own));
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

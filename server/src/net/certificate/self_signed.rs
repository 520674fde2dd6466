//! The data folder's own certificate. The save carries a copy, so that a backup restores it.
//! Nothing here overwrites a file.

use super::{Certificate, CertificateError, error_in, fingerprint_of, read};
use crate::store::PemPair;
use crate::store::folder::{self, Folder, Readers};
use rcgen::{CertificateParams, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use std::path::Path;

/// How much of a fingerprint goes into the name of a file.
const NAME_CHARS: usize = 16;

pub(super) fn files_in(data: &Folder) -> Certificate {
    Certificate { chain: data.file("cert.pem"), key: data.file("key.pem") }
}

/// Writes whichever of the two `files` is missing: from the pair that the save has `carried` if
/// that agrees with the other file, or else anew. Returns whether it made a new certificate.
pub(super) fn complete(
    files: &Certificate,
    carried: Option<&PemPair>,
) -> Result<bool, CertificateError> {
    let certificate = read_if_there(&files.chain)?;
    let key = read_if_there(&files.key)?;
    if certificate.is_some() && key.is_some() {
        return Ok(false);
    }
    if let Some(carried) = carried
        && certificate
            .as_ref()
            .is_none_or(|pem| is_same::<CertificateDer>(pem, &carried.certificate))
        && key.as_ref().is_none_or(|pem| is_same::<PrivateKeyDer>(pem, &carried.key))
    {
        write_missing(files, carried)?;
        tracing::info!(file = ?files.chain, "restored the certificate and its key from the save");
        return Ok(false);
    }
    if certificate.is_some() {
        let why = "put it back, or move cert.pem away to have another certificate";
        return Err(error_in(&files.key, "the key of cert.pem is missing")(why));
    }
    let key = match key {
        Some(pem) => KeyPair::from_pem(&pem)
            .map_err(error_in(&files.key, "cert.pem is missing, and this key cannot sign one"))?,
        None => KeyPair::generate().map_err(error_in(&files.key, "cannot make it"))?,
    };
    let made = CertificateParams::new(["localhost".to_owned()])
        .and_then(|params| params.self_signed(&key))
        .map_err(error_in(&files.chain, "cannot make it"))?;
    write_missing(files, &PemPair { certificate: made.pem(), key: key.serialize_pem() })?;
    Ok(true)
}

/// The pair in `files`, for the save to carry from now on. If it has `carried` another, that may be
/// the last copy, so it is written out under names of its own.
pub(super) fn adopt(
    files: &Certificate,
    carried: Option<PemPair>,
    data: &Folder,
) -> Result<PemPair, CertificateError> {
    let pair = PemPair { certificate: read(&files.chain)?, key: read(&files.key)? };
    if let Some(carried) = carried
        && !is_same::<CertificateDer>(&carried.certificate, &pair.certificate)
        && let Ok(old) = CertificateDer::from_pem_slice(carried.certificate.as_bytes())
    {
        let name = &fingerprint_of(&old)[..NAME_CHARS];
        let kept = Certificate {
            chain: data.file(&format!("cert-{name}.pem")),
            key: data.file(&format!("key-{name}.pem")),
        };
        write_missing(&kept, &carried)?;
        tracing::warn!(
            certificate = ?kept.chain,
            key = ?kept.key,
            "the save came with another certificate than the data folder's, which is the one in \
             use; to go back, stop the server and rename these files to cert.pem and key.pem"
        );
    }
    Ok(pair)
}

/// Whether two texts hold the same `T`, however their lines are broken.
fn is_same<T: PemObject + PartialEq>(a: &str, b: &str) -> bool {
    let parse = |pem: &str| T::from_pem_slice(pem.as_bytes());
    matches!((parse(a), parse(b)), (Ok(a), Ok(b)) if a == b)
}

fn read_if_there(file: &Path) -> Result<Option<String>, CertificateError> {
    file.exists().then(|| read(file)).transpose()
}

fn write_missing(files: &Certificate, pair: &PemPair) -> Result<(), CertificateError> {
    // The key goes first, so that a certificate is never without one.
    for (file, text, readers) in [
        (&files.key, &pair.key, Readers::Owner),
        (&files.chain, &pair.certificate, Readers::Anyone),
    ] {
        if !file.exists() {
            folder::create(file, text, readers).map_err(error_in(file, "cannot write it"))?;
        }
    }
    Ok(())
}

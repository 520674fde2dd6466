//! Gets and renews a certificate by ACME (RFC 8555). The authority checks the domain on the page's
//! own port, so no other port has to be open.

use super::authority::Authority;
use super::presented::Presented;
use super::validity::renewal_time;
use crate::net::certificate::{self, Certificate, CertificateError, crypto_provider, error_in};
use crate::store::folder::{self, ACME, Folder, Readers};
use anyhow::{Context, Result, bail};
use instant_acme::{
    Account, AuthorizationStatus, ChallengeType, Identifier, Key, NewOrder, Order, OrderStatus,
    RetryPolicy,
};
use rcgen::{CertificateParams, CustomExtension, KeyPair, PKCS_ECDSA_P256_SHA256};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The pause after a failure. Authorities allow only a few an hour, so each is four times the last.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
/// Also the longest sleep, since the clock that a sleep counts stops while a machine is suspended.
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// One domain at one authority.
pub(super) struct Subscription {
    domain: String,
    directory: String,
    account_key: PrivatePkcs8KeyDer<'static>,
    /// It has the chain and its key, so that a crash cannot part them.
    file: PathBuf,
}

impl Subscription {
    /// Reads or makes the account's key, and presents the certificate that was kept, if any was.
    pub fn open(
        domain: &str,
        directory: &str,
        data: &Folder,
        presented: &Presented,
    ) -> Result<Self, CertificateError> {
        // Each authority has a folder, so a certificate from a trial one is never taken for real.
        let digest = ring::digest::digest(&ring::digest::SHA256, directory.as_bytes());
        let folder = data.file(ACME).join(hex::encode(&digest.as_ref()[..8]));
        std::fs::create_dir_all(&folder).map_err(error_in(&folder, "cannot make it"))?;
        let account_key = account_key(&folder.join("account.key"))?;
        let file = folder.join(format!("{domain}.pem"));
        if file.exists() {
            match Certificate::from_pem_files(file.clone(), file.clone()).read() {
                Ok(kept) => presented.set_certificate(kept),
                Err(error) => tracing::warn!(%error, "the page's certificate will be replaced"),
            }
        }
        Ok(Self { domain: domain.into(), directory: directory.into(), account_key, file })
    }

    pub async fn keep_renewed(&self, presented: &Presented) {
        let (domain, directory) = (&self.domain, &self.directory);
        let mut pause = FIRST_PAUSE;
        loop {
            if let Some(left) = time_until_due(presented) {
                pause = FIRST_PAUSE;
                tokio::time::sleep(left.min(LONGEST_PAUSE)).await;
                continue;
            }
            tracing::info!(domain, directory, "asking for a certificate for the page");
            match self.renew(presented).await {
                Ok(()) => tracing::info!(domain, "the page has a new certificate"),
                Err(error) => tracing::error!(
                    domain,
                    error = format!("{error:#}"),
                    retry_seconds = pause.as_secs(),
                    "cannot get a certificate; the domain's port 443 must lead to --play"
                ),
            }
            presented.set_challenge(None);
            // After a success too: with a wrong clock, even a new certificate is due at once.
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 4);
        }
    }

    async fn renew(&self, presented: &Presented) -> Result<()> {
        let key = Key::from_pkcs8_der(self.account_key.clone_key())?;
        // The authority finds the account by its key, or makes one if it has none.
        let (account, _) = Account::builder_with_http(Box::new(Authority::new()))
            .create_from_key((key, self.account_key.clone_key().into()), self.directory.clone())
            .await
            .with_context(|| format!("cannot use the authority at {}", self.directory))?;
        let identifiers = [Identifier::Dns(self.domain.clone())];
        let mut order = account.new_order(&NewOrder::new(&identifiers)).await?;
        self.prove_domain(&mut order, presented).await?;

        let key = order.finalize().await?;
        let chain = order.poll_certificate(&RetryPolicy::default()).await?;
        let pem = format!("{key}{chain}");
        presented.set_certificate(certificate::parse((&self.file, &pem), (&self.file, &pem))?);
        if let Err(error) = folder::replace(&self.file, &pem, Readers::Owner) {
            tracing::error!(%error, file = ?self.file, "the next start will need another certificate");
        }
        Ok(())
    }

    async fn prove_domain(&self, order: &mut Order, presented: &Presented) -> Result<()> {
        let mut authorizations = order.authorizations();
        let mut authorization = authorizations.next().await.context("the order is empty")??;
        // An authority remembers a proof for some days.
        if authorization.status != AuthorizationStatus::Valid {
            let challenge = authorization.challenge(ChallengeType::TlsAlpn01);
            let mut challenge = challenge.context("the authority does not offer TLS-ALPN-01")?;
            let answer = self.answer(challenge.key_authorization().digest().as_ref())?;
            presented.set_challenge(Some(answer));
            challenge.set_ready().await?;
        }
        if let Ok(OrderStatus::Ready) = order.poll_ready(&RetryPolicy::default()).await {
            return Ok(());
        }
        // The order says only that it has failed. Its challenge says why.
        let mut authorizations = order.authorizations();
        let mut authorization = authorizations.next().await.context("the order is empty")??;
        let challenges = &authorization.refresh().await?.challenges;
        match challenges.iter().find_map(|challenge| challenge.error.as_ref()) {
            Some(problem) => bail!("the authority could not check the domain: {problem}"),
            None => bail!("the authority did not check the domain in time"),
        }
    }

    /// The self-signed certificate that answers a challenge.
    fn answer(&self, digest: &[u8]) -> Result<CertifiedKey> {
        let mut params = CertificateParams::new([self.domain.clone()])?;
        params.custom_extensions.push(CustomExtension::new_acme_identifier(digest));
        let key = KeyPair::generate()?;
        let chain = vec![params.self_signed(&key)?.into()];
        Ok(CertifiedKey::new(chain, crypto_provider().key_provider.load_private_key(key.into())?))
    }
}

fn time_until_due(presented: &Presented) -> Option<Duration> {
    renewal_time(&*presented.certificate()?)?.duration_since(SystemTime::now()).ok()
}

fn account_key(file: &Path) -> Result<PrivatePkcs8KeyDer<'static>, CertificateError> {
    if !file.exists() {
        let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256);
        let key = key.map_err(error_in(file, "cannot make a key"))?;
        folder::create(file, &key.serialize_pem(), Readers::Owner)
            .map_err(error_in(file, "cannot write it"))?;
    }
    PrivatePkcs8KeyDer::from_pem_file(file)
        .map_err(error_in(file, "cannot read a PEM private key; delete it to get a new account"))
}

//! Carries the ACME library's requests to the authority. Its own client would add HTTP/2 and a
//! second HTTP client to the build.

use crate::net::certificate::crypto_provider;
use axum::body::{Body, to_bytes};
use axum::http::Request;
use bytes::Bytes;
use instant_acme::{BodyWrapper, BytesResponse, Error, HttpClient};
use std::pin::Pin;
use std::time::Duration;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

const ANSWER_WITHIN: Duration = Duration::from_secs(30);

/// It trusts the roots that the system does. A request blocks the thread, which has no other work.
pub(super) struct Authority(Agent);

impl Authority {
    pub fn new() -> Self {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(crypto_provider());
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .https_only(true)
            .http_status_as_error(false)
            .timeout_global(Some(ANSWER_WITHIN));
        Self(config.build().into())
    }
}

impl HttpClient for Authority {
    fn request(
        &self,
        request: Request<BodyWrapper<Bytes>>,
    ) -> Pin<Box<dyn Future<Output = Result<BytesResponse, Error>> + Send>> {
        let agent = self.0.clone();
        Box::pin(async move {
            let (head, body) = request.into_parts();
            let body = to_bytes(Body::new(body), usize::MAX).await;
            let body = body.map_err(|why| Error::Other(why.into()))?;
            exchange(&agent, Request::from_parts(head, body))
                .map_err(|why| Error::Other(why.into()))
        })
    }
}

fn exchange(agent: &Agent, request: Request<Bytes>) -> Result<BytesResponse, ureq::Error> {
    // A GET or a HEAD may not have even an empty body.
    let mut response = match request.body().is_empty() {
        true => agent.run(request.map(|_| ())),
        false => agent.run(request.map(Vec::from)),
    }?;
    let body = response.body_mut().read_to_vec()?;
    Ok(response.map(|_| Body::from(body)).into())
}

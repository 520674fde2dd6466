//! What the routes of the HTTP API share.

use super::events::EventReader;
use super::failure::Failure;
use crate::control::Control;
use crate::http::READ_TIMEOUT;
use crate::metrics::Metrics;
use crate::router::Listing;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tokio::sync::watch;
use utoipa::{IntoParams, ToSchema};

/// The longest body of a request.
pub(super) const BODY_BYTES: usize = 16 * 1024;

/// Gives other threads the list of matches, at most half a second old.
pub(crate) type Directory = watch::Receiver<Listing>;

/// The routes' way to the server.
#[derive(Clone)]
pub(crate) struct Api {
    pub control: Control,
    pub events: EventReader,
    pub metrics: Arc<Metrics>,
    pub token: Arc<str>,
    /// Only a server of many matches has one.
    pub directory: Option<Directory>,
}

/// The part of a query that names a match.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct InMatch {
    /// The code of a match, on a server of many.
    #[serde(rename = "match")]
    pub code: Option<String>,
}

impl Control {
    /// The one for the match that a query names, if it names any.
    pub(super) fn addressing(&self, code: Option<&str>) -> Self {
        code.map_or_else(|| self.clone(), |code| self.in_match(code))
    }
}

/// An admin command.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Order {
    /// As it would be typed in the console.
    #[schema(example = "list")]
    pub command: String,
}

/// Reads a request's body. An error shows the `example` of a good one.
pub(super) async fn read_json<T: DeserializeOwned>(
    request: Request,
    example: &str,
) -> Result<T, Failure> {
    let body = tokio::time::timeout(READ_TIMEOUT, Bytes::from_request(request, &()))
        .await
        .map_err(|_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly"))?
        .map_err(|bad| {
            Failure::new(bad.status(), format!("send a body of at most {BODY_BYTES} bytes"))
        })?;
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
    serde_json::from_slice(body)
        .map_err(|error| Failure::new(StatusCode::BAD_REQUEST, format!("send {example}: {error}")))
}

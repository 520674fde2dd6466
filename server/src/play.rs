//! The players' address: the page, and its WebSocket. It has nothing of the admin API.

use crate::admin::Directory;
use crate::http::{Proxies, Slot};
use crate::net::{WebArrivals, web_socket};
use axum::extract::{State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use secondwind_web::play::FILES;
use std::net::SocketAddr;
use std::sync::Arc;

/// The page may load only its own files, and talk only to its own server.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; \
                      form-action 'none'; require-trusted-types-for 'script'";

/// Only a server of many matches has a `directory`. One that `shows_recording` takes only spectators.
pub(crate) fn router(
    arrivals: WebArrivals,
    proxies: Proxies,
    directory: Option<Directory>,
    shows_recording: bool,
) -> Router {
    Router::new()
        .route("/ws", get(upgrade))
        .route("/matches", get(matches).with_state(directory))
        .route("/", get(front_page).with_state(shows_recording))
        .fallback(get(file))
        .with_state((arrivals, Arc::new(proxies)))
}

/// The matches that anyone may join, or null from a server that runs one game.
async fn matches(State(directory): State<Option<Directory>>) -> impl IntoResponse {
    let mut listing = directory.map(|directory| directory.borrow().clone());
    if let Some(listing) = &mut listing {
        listing.matches.retain(|listed| !listed.private);
        listing.sleeping.clear();
    }
    ([(header::CACHE_CONTROL, "no-store")], Json(listing))
}

async fn front_page(State(shows_recording): State<bool>, uri: Uri) -> Response {
    if shows_recording && uri.query().is_none() {
        return Redirect::temporary("?spectate").into_response();
    }
    file(uri).await
}

async fn file(uri: Uri) -> Response {
    let path = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        path => path,
    };
    let Some((_, contents)) = FILES.iter().find(|(name, _)| *name == path) else {
        return (StatusCode::NOT_FOUND, "there is no such page; the game is at /\n")
            .into_response();
    };
    let content_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // A kept file could be from an older server than the others.
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, *contents).into_response()
}

async fn upgrade(
    State((arrivals, proxies)): State<(WebArrivals, Arc<Proxies>)>,
    Extension(peer): Extension<SocketAddr>,
    Extension(slot): Extension<Slot>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    web_socket::accept(upgrade, proxies.client(peer.ip(), &headers), slot, arrivals)
}

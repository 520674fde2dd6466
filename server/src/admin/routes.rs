//! The HTTP API. Its OpenAPI document is generated from the attributes here.

use super::api::{Api, BODY_BYTES, InMatch, Order, read_json};
use super::events::Published;
use super::failure::Failure;
use super::{match_routes, watch};
use crate::control::Answer;
use crate::http::Slot;
use axum::extract::rejection::QueryRejection;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use futures_util::StreamExt;
use secondwind_protocol::event::Record;
use serde::Deserialize;
use serde_json::Value;
use std::net::SocketAddr;
use subtle::ConstantTimeEq;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::{IntoParams, OpenApi};

pub(crate) fn router(api: Api) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .route("/livez", get(liveness))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(openapi))
        .route("/api/state", get(state))
        .route("/api/events", get(events))
        .route("/api/command", post(command))
        .merge(match_routes::router())
        .merge(watch::router(api.control.clone()))
        .fallback(async || Failure::new(StatusCode::NOT_FOUND, "/openapi.json lists the routes"))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(middleware::from_fn_with_state(api.clone(), guard))
        .with_state(api)
}

#[derive(OpenApi)]
#[openapi(
    info(title = "Secondwind admin API"),
    paths(
        health,
        liveness,
        metrics,
        openapi,
        state,
        events,
        command,
        match_routes::list,
        match_routes::create,
        match_routes::close,
        watch::page,
        watch::scene,
        watch::terrain
    )
)]
struct Document;

/// Guards all of `/api` by its path, so that no new route can be left open by mistake.
async fn guard(State(api): State<Api>, request: Request, next: Next) -> Response {
    let offered = request.headers().get(header::AUTHORIZATION);
    let offered = offered.and_then(|value| value.to_str().ok()?.split_once(' '));
    let authorized = offered.is_some_and(|(scheme, token)| {
        scheme.eq_ignore_ascii_case("bearer")
            && token.trim().as_bytes().ct_eq(api.token.as_bytes()).into()
    });
    if authorized || !request.uri().path().starts_with("/api") {
        return next.run(request).await;
    }
    let why = "send `Authorization: Bearer TOKEN`; the token is in the data folder's admin.token";
    ([(header::WWW_AUTHENTICATE, "Bearer")], Failure::new(StatusCode::UNAUTHORIZED, why))
        .into_response()
}

/// Whether the server is ticking, and its saves work.
#[utoipa::path(get, path = "/healthz", responses(
    (status = 200, description = "All is well", body = String),
    (status = 503, description = "The tick has stalled, or saves fail", body = String),
))]
async fn health(State(api): State<Api>) -> (StatusCode, &'static str) {
    if api.metrics.are_saves_failing() {
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            "saves fail; make room or a backup before a restart\n",
        );
    }
    liveness(State(api)).await
}

/// Whether the server is ticking. Unlike `/healthz`, it fails only when a restart would help.
#[utoipa::path(get, path = "/livez", responses(
    (status = 200, description = "It is, or it is frozen and still answers", body = String),
    (status = 503, description = "The tick has stalled", body = String),
))]
async fn liveness(State(api): State<Api>) -> (StatusCode, &'static str) {
    if api.metrics.has_stalled() {
        (StatusCode::SERVICE_UNAVAILABLE, "the tick has stalled\n")
    } else {
        (StatusCode::OK, "ok\n")
    }
}

/// Metrics for Prometheus.
#[utoipa::path(get, path = "/metrics", responses(
    (status = 200, description = "The text exposition format", body = String),
))]
async fn metrics(State(api): State<Api>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], api.metrics.text())
}

/// This document.
#[utoipa::path(get, path = "/openapi.json", responses(
    (status = 200, description = "OpenAPI 3.1", body = Object),
))]
async fn openapi() -> impl IntoResponse {
    let mut document = Document::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    Json(document)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct StateQuery {
    /// One value, such as `players.ana.health`. Without it, the whole state.
    path: Option<String>,
    /// The code of a match, on a server of many.
    #[serde(rename = "match")]
    code: Option<String>,
}

/// The state of the game.
#[utoipa::path(get, path = "/api/state", params(StateQuery), security(("token" = [])), responses(
    (status = 200, description = "The value", body = Value),
    (status = 400, description = "The query is wrong", body = Failure),
    (status = 401, description = "The token is missing or wrong", body = Failure),
    (status = 404, description = "The path does not exist", body = Failure),
))]
async fn state(
    State(api): State<Api>,
    query: Result<Query<StateQuery>, QueryRejection>,
) -> Result<Json<Value>, Failure> {
    let Query(StateQuery { path, code }) =
        query.map_err(|bad| Failure::new(bad.status(), bad.body_text()))?;
    let control = api.control.addressing(code.as_deref());
    let found = control.look(|host| match path {
        Some(path) => host.lookup(&path),
        None => Ok(host.state()),
    });
    found.await?.map(Json).map_err(|missing| Failure::new(StatusCode::NOT_FOUND, missing))
}

/// The game's events as they happen.
///
/// Each has an `id`, counted from 1 since the server started, and one JSON object as its `data`.
/// On a server of many matches that has the `match`. With `?match=`, the stream has the events of the
/// game that this match is playing now, and ends when the match closes or is reset. Its header
/// `secondwind-beginning` then says when and why that game's events began.
#[utoipa::path(get, path = "/api/events", security(("token" = [])),
    params(InMatch, ("Last-Event-ID" = Option<u64>, Header, description = "Begin after this event")),
    responses(
        (status = 200, description = "Server-sent events", body = String,
            content_type = "text/event-stream"),
        (status = 401, description = "The token is missing or wrong", body = Failure),
        (status = 503, description = "Too many streams are open", body = Failure),
    ),
)]
async fn events(
    State(api): State<Api>,
    Extension(slot): Extension<Slot>,
    Query(InMatch { code }): Query<InMatch>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    if code.is_some() {
        // Following a match that does not exist would look like a quiet one.
        api.control.addressing(code.as_deref()).look(|_| ()).await?;
    }
    slot.become_stream().map_err(|open| {
        let why = format!("{open} event streams are open already");
        Failure::new(StatusCode::SERVICE_UNAVAILABLE, why)
    })?;
    let after = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    let has_many_matches = api.directory.is_some();
    let (beginning, events) = api.events.follow(after, code.as_deref());
    let beginning =
        beginning.map(|it| [("secondwind-beginning", serde_json::json!(it).to_string())]);
    let events = events.map(move |Published { id, code, event, .. }| {
        let mut record = Record::from(&event);
        record.fields.extend(has_many_matches.then(|| ("match".into(), code.to_string().into())));
        sse::Event::default().id(id.to_string()).json_data(record)
    });
    // Without this header, nginx holds events back until it has a buffer full of them.
    let unbuffered = [("x-accel-buffering", "no")];
    Ok((unbuffered, beginning, Sse::new(events).keep_alive(KeepAlive::default())))
}

/// Runs an admin command.
#[utoipa::path(post, path = "/api/command", params(InMatch), request_body = Order, security(("token" = [])),
    responses(
        (status = 200, description = "It ran", body = Answer),
        (status = 202, description = "The game is frozen, and it waits for a tick", body = Answer),
        (status = 400, description = "It is wrong, or was refused", body = Failure),
        (status = 401, description = "The token is missing or wrong", body = Failure),
        (status = 408, description = "The body came too slowly", body = Failure),
        (status = 413, description = "The body is too long", body = Failure),
    ),
)]
async fn command(
    State(api): State<Api>,
    Extension(peer): Extension<SocketAddr>,
    Query(InMatch { code }): Query<InMatch>,
    request: Request,
) -> Result<(StatusCode, Json<Answer>), Failure> {
    let Order { command } = read_json(request, r#"{"command":"list"}"#).await?;
    let control = api.control.addressing(code.as_deref());
    let answer = control.command(&format!("http:{}", peer.ip()), &command).await?;
    Ok((if answer.queued { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(answer)))
}

//! The routes that list, start and close matches.

use super::api::{Api, read_json};
use super::failure::Failure;
use crate::command::{Command, NO_MATCHES};
use crate::control::AdminError;
use crate::router::Listing;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::routing::{delete, get};
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::net::SocketAddr;
use utoipa::ToSchema;

pub(super) fn router() -> Router<Api> {
    Router::new()
        .route("/api/matches", get(list).post(create))
        .route("/api/matches/{id}", delete(close))
}

/// The matches of a server that was started with `--matches`.
#[utoipa::path(get, path = "/api/matches", security(("token" = [])), responses(
    (status = 200, description = "The matches", body = Listing),
    (status = 401, description = "The token is missing or wrong", body = Failure),
    (status = 404, description = "The server runs one game", body = Failure),
))]
async fn list(State(api): State<Api>) -> Result<Json<Listing>, Failure> {
    let missing = || Failure::new(StatusCode::NOT_FOUND, NO_MATCHES);
    Ok(Json(api.directory.ok_or_else(missing)?.borrow().clone()))
}

/// A match to start.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewMatch {
    /// A built-in world, or a folder on the server's machine.
    #[schema(example = "outpost")]
    world: String,
    /// The match's code. Without one, the server makes one up.
    id: Option<String>,
    /// Whether the match can be joined only by its code.
    #[serde(default)]
    private: bool,
}

/// A match that has started.
#[derive(Serialize, ToSchema)]
struct Started {
    /// The match's code.
    #[schema(value_type = String)]
    id: Value,
}

/// Starts a match, and answers once it can be joined.
#[utoipa::path(post, path = "/api/matches", request_body = NewMatch, security(("token" = [])), responses(
    (status = 201, description = "It has started", body = Started),
    (status = 400, description = "The world or the code is bad, or there is no room", body = Failure),
    (status = 401, description = "The token is missing or wrong", body = Failure),
))]
async fn create(
    State(api): State<Api>,
    Extension(peer): Extension<SocketAddr>,
    request: Request,
) -> Result<(StatusCode, Json<Started>), Failure> {
    let NewMatch { world, id, private } = read_json(request, r#"{"world":"outpost"}"#).await?;
    let id = id.map(|id| format!("--id={id}"));
    let options = id.as_deref().into_iter().chain(private.then_some("--private"));
    let words = ["match", "create"].into_iter().chain(options).chain(["--", &world]);
    Ok((StatusCode::CREATED, Json(Started { id: run(&api, peer, words.collect()).await? })))
}

/// Closes a match, tells its players, and deletes its save.
#[utoipa::path(delete, path = "/api/matches/{id}", security(("token" = [])),
    params(("id" = String, Path, description = "Its code")),
    responses(
        (status = 204, description = "It is closed"),
        (status = 401, description = "The token is missing or wrong", body = Failure),
        (status = 404, description = "There is no such match", body = Failure),
    ),
)]
async fn close(
    State(api): State<Api>,
    Extension(peer): Extension<SocketAddr>,
    Path(id): Path<String>,
) -> Result<StatusCode, Failure> {
    match run(&api, peer, vec!["match", "close", "--", &id]).await {
        Ok(_) => Ok(StatusCode::NO_CONTENT),
        Err(AdminError::Refused(why)) => Err(Failure::new(StatusCode::NOT_FOUND, why)),
        Err(error) => Err(error.into()),
    }
}

/// These routes are the admin commands of the same names, so they are checked and logged alike.
async fn run(api: &Api, peer: SocketAddr, words: Vec<&str>) -> Result<Value, AdminError> {
    Ok(api.control.run(&format!("http:{}", peer.ip()), Command::from_words(&words)?).await?.result)
}

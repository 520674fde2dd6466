//! The dashboard's routes.
//!
//! However many people watch, the game is asked for at most one scene a tick and one survey at a
//! time. Both are plain copies, and all the work on them is done on other threads.

use super::api::InMatch;
use super::failure::Failure;
use crate::control::Control;
use crate::dashboard;
use crate::host::Host;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::{Json, Router, routing::get};
use bytes::Bytes;
use secondwind_game::{Scene, TilePos};
use secondwind_protocol::TICK;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::Instant;
use utoipa::IntoParams;

/// How long a game's latest scene is kept after anyone last asked about it.
const KEEP_FOR: Duration = Duration::from_secs(2);

#[derive(Clone)]
struct DashboardState {
    control: Control,
    page: Bytes,
    /// By the code of the match, if there is one. An entry goes soon after it was last used.
    watched: Arc<parking_lot::Mutex<BTreeMap<Option<String>, Watched>>>,
}

/// The cache and locks for one game's viewers, so that a slow match blocks no other.
#[derive(Clone)]
struct Watched {
    /// The latest scene as JSON, and when it was taken.
    scene: Arc<Mutex<Option<(Instant, Bytes)>>>,
    /// Held while a tile is surveyed and encoded.
    surveying: Arc<Mutex<()>>,
    used: Instant,
}

impl DashboardState {
    fn watch(&self, code: Option<String>) -> (Control, Watched) {
        let control = self.control.addressing(code.as_deref());
        let mut all = self.watched.lock();
        all.retain(|_, watched| watched.used.elapsed() < KEEP_FOR);
        let used = Instant::now();
        let new = || Watched { scene: Arc::default(), surveying: Arc::default(), used };
        let watched = all.entry(code).or_insert_with(new);
        watched.used = used;
        (control, watched.clone())
    }
}

pub(super) fn router<S>(control: Control) -> Router<S> {
    let state = DashboardState { control, page: dashboard::live().into(), watched: Arc::default() };
    Router::new()
        .route("/", get(page))
        .route("/api/scene", get(scene))
        .route("/api/terrain", get(terrain))
        .with_state(state)
}

/// The dashboard.
///
/// The page holds nothing of the game. It reads the token from `#token=TOKEN`, or asks for it.
#[utoipa::path(get, path = "/", responses(
    (status = 200, description = "The page", body = String, content_type = "text/html"),
))]
async fn page(State(state): State<DashboardState>) -> impl IntoResponse {
    // The page carries the rest of its policy, but browsers take this part only from a header.
    ([(header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")], Html(state.page))
}

#[derive(Serialize)]
struct LiveScene {
    frozen: bool,
    connections: serde_json::Value,
    #[serde(flatten)]
    scene: Scene,
}

/// The scene for the dashboard's map, at most 50 ms old.
///
/// It has the round, and up to 1,000 each of `players`, `npcs`, `channels`, `items` and `shots`.
/// `counts` says how many players and NPCs there are in all.
/// Its fields follow the dashboard's needs; a script should read `/api/state`.
#[utoipa::path(get, path = "/api/scene", params(InMatch), security(("token" = [])), responses(
    (status = 200, description = "The scene", body = Object),
    (status = 401, description = "The token is missing or wrong", body = Failure),
))]
async fn scene(
    State(state): State<DashboardState>,
    Query(InMatch { code }): Query<InMatch>,
) -> Result<Response, Failure> {
    let (control, watched) = state.watch(code);
    let mut latest = watched.scene.lock_owned().await;
    let json = run_detached(async move {
        if let Some((_, json)) = latest.as_ref().filter(|(taken, _)| taken.elapsed() < TICK) {
            return Ok(json.clone());
        }
        let look = |host: &Host| LiveScene {
            frozen: host.is_frozen(),
            connections: host.connections(),
            scene: host.game().scene(),
        };
        let json = serde_json::to_vec(&control.look(look).await?).map_err(internal_error)?;
        let json = Bytes::from(json);
        *latest = Some((Instant::now(), json.clone()));
        Ok(json)
    })
    .await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct TileQuery {
    /// The x of the tile's first block, divided by 64.
    x: i32,
    /// The z of the tile's first block, divided by 64.
    z: i32,
    /// The code of a match, on a server of many.
    #[serde(rename = "match")]
    code: Option<String>,
}

/// A tile of 64 × 64 blocks, seen from above.
///
/// Each of its `runs` is `[COUNT, [BLOCK, Y, DEPTH, ROOF]]`: that many cells, going by x and then z,
/// show this block. DEPTH is that of a liquid. ROOF is null, or the block of a thin roof that was
/// looked through. A tile can change only when the scene's `terrain_revision` does.
#[utoipa::path(get, path = "/api/terrain", params(TileQuery), security(("token" = [])), responses(
    (status = 200, description = "The tile", body = Object),
    (status = 400, description = "The query is wrong", body = Failure),
    (status = 401, description = "The token is missing or wrong", body = Failure),
    (status = 404, description = "The tile is beyond the border", body = Failure),
))]
async fn terrain(
    State(state): State<DashboardState>,
    query: Result<Query<TileQuery>, QueryRejection>,
) -> Result<Response, Failure> {
    let Query(TileQuery { x, z, code }) =
        query.map_err(|bad| Failure::new(bad.status(), bad.body_text()))?;
    let (control, watched) = state.watch(code);
    let guard = watched.surveying.lock_owned().await;
    run_detached(async move {
        let _guard = guard;
        let survey = control.look(move |host| host.game().survey(TilePos { x, z })).await?;
        let beyond = format!("tile {x} {z} is beyond the world's border");
        let survey = survey.ok_or(Failure::new(StatusCode::NOT_FOUND, beyond))?;
        spawn_blocking(move || Json(survey.tile()).into_response()).await.map_err(internal_error)
    })
    .await
}

/// Finishes `work` even if the client hangs up, so that it holds its lock for as long as it costs.
async fn run_detached<T: Send + 'static>(
    work: impl Future<Output = Result<T, Failure>> + Send + 'static,
) -> Result<T, Failure> {
    tokio::spawn(work).await.map_err(internal_error)?
}

fn internal_error(error: impl ToString) -> Failure {
    Failure::new(StatusCode::INTERNAL_SERVER_ERROR, error)
}

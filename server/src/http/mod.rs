//! Serves one port's routes on a thread of their own, so that no HTTP client can slow the tick.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod descriptors;

mod pool;
mod proxies;

pub(crate) use descriptors::Descriptors;
pub(crate) use pool::{Capacity, Slot};
pub(crate) use proxies::Proxies;

use crate::control::Control;
use axum::Router;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use pool::Pool;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::runtime::{self, Runtime};
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

/// How many connections may wait in the system's queue. One that finds it full loses a second.
const BACKLOG: u32 = 4096;
/// How long to wait after failing to accept a connection.
const RETRY: Duration = Duration::from_millis(50);
/// The longest request line and headers.
const HEAD_BYTES: usize = 16 * 1024;
/// How long a client has for each of its TLS handshake, its headers and its body.
pub(crate) const READ_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a stopping server lets its last answers travel.
const LINGER: Duration = Duration::from_millis(500);

/// A port, bound but not yet served.
pub(crate) struct HttpListener {
    listener: TcpListener,
    runtime: Runtime,
}

/// The thread that serves it.
pub(crate) struct HttpServer {
    done: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

impl HttpListener {
    pub fn bind(addr: SocketAddr) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let socket = if addr.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // A restart can then have the port at once. On Windows, so could any other program.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(addr)?;
        Ok(Self { listener: runtime.block_on(async { socket.listen(BACKLOG) })?, runtime })
    }

    pub fn addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Takes new requests until the server is told to halt. With `tls`, it takes only HTTPS.
    pub fn serve(
        self,
        routes: Router,
        tls: Option<TlsAcceptor>,
        capacity: Capacity,
        control: Control,
    ) -> HttpServer {
        let (done, finished) = oneshot::channel();
        let serve = async move {
            tokio::select! {
                () = accept(self.listener, routes, tls, Pool::new(capacity)) => {}
                _ = control.halted() => {}
            }
            let _ = finished.await;
            // Every connection is a task, and nothing else on this thread is.
            let tasks = runtime::Handle::current().metrics();
            let all_ended = async {
                while tasks.num_alive_tasks() > 0 {
                    tokio::time::sleep(Duration::from_millis(2)).await;
                }
            };
            let _ = tokio::time::timeout(LINGER, all_ended).await;
        };
        HttpServer { done, thread: thread::spawn(move || self.runtime.block_on(serve)) }
    }
}

impl HttpServer {
    /// Lets the answers that have been given go out, and ends the thread.
    pub fn finish(self) {
        drop(self.done);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
}

async fn accept(listener: TcpListener, routes: Router, tls: Option<TlsAcceptor>, pool: Arc<Pool>) {
    let routes = routes.layer(axum::middleware::map_response(close_after));
    let mut is_failing = false;
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                is_failing = false;
                let slot = pool.enter(peer.ip().into()).await;
                tokio::spawn(serve_connection(stream, peer, routes.clone(), tls.clone(), slot));
            }
            Err(error) => {
                if !std::mem::replace(&mut is_failing, true) {
                    tracing::warn!(%error, "cannot accept an HTTP connection; trying again");
                }
                // Most likely something else in the process has used up the file descriptors.
                pool.evict_one(Instant::now());
                tokio::time::sleep(RETRY).await;
            }
        }
    }
}

async fn serve_connection(
    stream: TcpStream,
    peer: SocketAddr,
    routes: Router,
    tls: Option<TlsAcceptor>,
    slot: Slot,
) {
    let _ = stream.set_nodelay(true);
    let exchange = async {
        let Some(tls) = tls else { return answer(stream, peer, routes, &slot).await };
        let stream = tokio::time::timeout(READ_TIMEOUT, tls.accept(stream)).await??;
        answer(stream, peer, routes, &slot).await
    };
    tokio::select! {
        outcome = exchange => if let Err(error) = outcome {
            tracing::debug!(%peer, %error, "an HTTP connection broke");
        },
        () = slot.evicted() => tracing::debug!(%peer, "an idle HTTP connection was closed"),
    }
}

async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    peer: SocketAddr,
    routes: Router,
    slot: &Slot,
) -> io::Result<()> {
    let routes = TowerToHyperService::new(routes);
    let service =
        hyper::service::service_fn(|mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(peer);
            request.extensions_mut().insert(slot.clone());
            slot.set_idle(false);
            let (response, slot) = (hyper::service::Service::call(&routes, request), slot.clone());
            async move {
                let response = response.await;
                slot.set_idle(true);
                response
            }
        });
    http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(READ_TIMEOUT)
        .max_buf_size(HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades()
        .await
        .map_err(io::Error::other)
}

/// Allows one request a connection, so that a client that never reads cannot keep its slot by
/// asking for more. The answer that starts a WebSocket has set this header already.
async fn close_after(mut response: Response) -> Response {
    response.headers_mut().entry(header::CONNECTION).or_insert(HeaderValue::from_static("close"));
    response
}

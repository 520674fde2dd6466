//! Serves one port's routes on a thread of their own, so that no HTTP client can slow the tick.

use crate::address::Address;
use crate::control::Control;
use crate::lock::lock;
use axum::Router;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::runtime::{self, Runtime};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, TryAcquireError, oneshot};

/// The most connections that are served at once. Others wait in the system's queue.
const CONNECTIONS: u32 = 256;
/// The most of those that one address has. A browser makes six at a time.
const CONNECTIONS_PER_ADDRESS: usize = 64;
/// The most event streams. They last as long as their readers like, so they are counted apart.
pub(crate) const STREAMS: u32 = 256;
/// The longest request line and headers.
const HEAD_BYTES: usize = 16 * 1024;
/// How long a client has to send its headers, and then as long again for its body.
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
        Ok(Self { listener: runtime.block_on(TcpListener::bind(addr))?, runtime })
    }

    pub fn addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Takes new requests until the server is told to halt.
    pub fn serve(self, routes: Router, control: Control) -> HttpServer {
        let (done, finished) = oneshot::channel();
        let serve = async move {
            let slots = Arc::new(Semaphore::new(CONNECTIONS as usize));
            let streams = Arc::new(Semaphore::new(STREAMS as usize));
            tokio::select! {
                () = accept(self.listener, routes, slots, streams) => {}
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

/// A connection's place among those that are served. Each request carries it as an extension.
#[derive(Clone)]
pub(crate) struct Slot {
    held: Arc<Mutex<OwnedSemaphorePermit>>,
    streams: Arc<Semaphore>,
}

impl Slot {
    /// Trades this place for one among the streams, if one is free.
    pub fn become_stream(&self) -> Result<(), TryAcquireError> {
        let place = self.streams.clone().try_acquire_owned()?;
        *lock(&self.held) = place;
        Ok(())
    }
}

async fn accept(
    mut listener: TcpListener,
    routes: Router,
    slots: Arc<Semaphore>,
    streams: Arc<Semaphore>,
) {
    let routes = routes.layer(axum::middleware::map_response(close_after));
    // Each connection holds a clone of its address's token, so the clones are the count.
    let mut tokens = BTreeMap::<Address, Arc<()>>::new();
    while let Ok(place) = slots.clone().acquire_owned().await {
        let slot = Slot { held: Arc::new(Mutex::new(place)), streams: streams.clone() };
        // axum's `accept` waits out errors, such as having no file descriptor to spare.
        let (stream, peer) = axum::serve::Listener::accept(&mut listener).await;
        tokens.retain(|_, token| Arc::strong_count(token) > 1);
        let address = Address::from(peer.ip());
        let token = tokens.entry(address).or_default().clone();
        if address.is_limited() && Arc::strong_count(&token) > CONNECTIONS_PER_ADDRESS + 1 {
            continue;
        }
        let _ = stream.set_nodelay(true);
        let routes = hyper::service::service_fn({
            let routes = TowerToHyperService::new(routes.clone());
            let slot = slot.clone();
            move |mut request: hyper::Request<hyper::body::Incoming>| {
                request.extensions_mut().insert(peer);
                request.extensions_mut().insert(slot.clone());
                hyper::service::Service::call(&routes, request)
            }
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(READ_TIMEOUT)
            .max_buf_size(HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), routes)
            .with_upgrades();
        tokio::spawn(async move {
            if let Err(error) = connection.await {
                tracing::debug!(%peer, %error, "an HTTP connection broke");
            }
            drop((slot, token));
        });
    }
}

/// Allows one request a connection, so that a client that never reads cannot keep its slot by
/// asking for more. The answer that starts a WebSocket has set this header already.
async fn close_after(mut response: Response) -> Response {
    response.headers_mut().entry(header::CONNECTION).or_insert(HeaderValue::from_static("close"));
    response
}
